"""Read a TFLite file and convert it to ONNX, without TensorFlow."""
