"""Infer the shape of every value in an ONNX model, including those that depend on the data."""
