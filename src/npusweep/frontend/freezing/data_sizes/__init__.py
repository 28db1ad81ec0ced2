"""Determine tensor sizes that depend on the input data, from the user's `sizes` or by running samples."""
