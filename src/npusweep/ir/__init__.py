"""What a model is, for any device: shapes, operators, precisions and the compute graph."""
