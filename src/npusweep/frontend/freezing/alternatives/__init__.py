"""Exact rewrites that move an operator which a device lacks onto ones that it has."""
