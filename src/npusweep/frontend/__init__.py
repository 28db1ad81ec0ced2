"""Get from a model's file to a frozen, verified ONNX model."""
