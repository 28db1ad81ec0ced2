"""Compare a run with earlier ones, and find the cause of each change."""
