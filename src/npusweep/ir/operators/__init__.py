"""Everything that npusweep knows about each operator. `table.py` has one entry per operator."""
