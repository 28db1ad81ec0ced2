"""Check a frozen model's outputs against the original's, by running both in onnxruntime."""
