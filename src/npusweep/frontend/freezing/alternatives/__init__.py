"""Alternatives: equivalent operators that are offered in place of an operator that a device lacks."""
