"""ONNX metadata keys by which the TFLite converter tells lowering what the original file contained."""

# This key marks the body of a Scan that implements one LSTM with a clipped cell state. The Scan's inputs are
# the initial hidden and cell states, the weights in the form of ONNX's LSTM, and the sequence.
CLIPPED_LSTM = "npusweep.clipped_lstm"
