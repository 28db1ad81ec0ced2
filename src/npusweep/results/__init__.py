"""The result schema and the store of runs."""
