"""Operators that stand for several others, such as those that onnxruntime fuses."""
