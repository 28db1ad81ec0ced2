"""Checking a frozen model against the original in onnxruntime."""
