"""What to run: the sweep file, the settings of freezing, and the ways to name a model."""
