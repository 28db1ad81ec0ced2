"""The checks that can fail a run: budgets, and the slowdown gate with its reference results."""
