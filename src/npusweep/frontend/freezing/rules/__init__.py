"""The peephole rules that the built-in passes apply, one family in each file. `rule.py` defines a rule."""
