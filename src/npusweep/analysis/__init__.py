"""Simulate a pair, and say how far to trust the result and what to change."""
