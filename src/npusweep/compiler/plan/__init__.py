"""The plan: how one device runs one graph. The compiler makes it and `timing` times it."""
