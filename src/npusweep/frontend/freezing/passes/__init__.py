"""Freezing's built-in passes. `order.py` lists each pass with the switch and level that enable it."""
