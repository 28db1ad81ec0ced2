"""The device-neutral compute graph, and lowering ONNX to it."""
