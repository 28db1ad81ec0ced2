"""The plan, which says how one device runs one graph. The passes build it, and `timing` times it."""
