"""Local rewrites, by family. A rule looks at one node and returns whether it changed the graph."""
