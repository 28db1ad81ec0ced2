"""The converters from TFLite's builtin operators to ONNX, with one family of operators in each file."""
