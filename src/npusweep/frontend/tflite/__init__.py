"""Reading a TFLite file and converting it to ONNX, without TensorFlow."""
