"""Peephole rewrites, one family to a file. `rule.py` says what a rule is."""
