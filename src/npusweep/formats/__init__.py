"""Reading and writing YAML and CSV as people save them."""
