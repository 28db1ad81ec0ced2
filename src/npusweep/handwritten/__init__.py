"""Layout planning for a list of operations written by hand, without a model."""
