"""Keys of ONNX metadata by which a converted model tells lowering what the TFLite file had."""

# On the body of a Scan that is one LSTM with a clipped cell state. The Scan's inputs are the first output and
# cell state, the weights as ONNX's LSTM takes them, and the sequence.
CLIPPED_LSTM = "npusweep.clipped_lstm"
