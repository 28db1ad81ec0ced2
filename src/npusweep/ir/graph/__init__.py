"""The compute graph, which has shapes and no weights, and the questions that are asked of it."""
