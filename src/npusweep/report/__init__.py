"""Results as CSV, HTML and terminal tables."""
