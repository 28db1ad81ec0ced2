"""What npusweep knows of each operator. `table.py` has one entry for each."""
