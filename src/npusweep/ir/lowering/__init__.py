"""Lower an ONNX model to the compute graph."""
