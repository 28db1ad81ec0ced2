"""Sizes that depend on the data: pinned by the user, measured on samples, or else asked for."""
