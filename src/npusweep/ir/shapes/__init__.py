"""Types, shapes and small values of an ONNX graph, worked out without running it."""
