"""The device-independent description of a model: shapes, operators, precisions and the compute graph."""
