"""The compute graph, which has shapes but no weight values, and the analyses that work on it."""
