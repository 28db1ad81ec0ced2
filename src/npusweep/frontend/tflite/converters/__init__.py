"""How each builtin operator is spelt in ONNX, one family to a file."""
