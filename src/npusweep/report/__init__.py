"""The outputs of a run: CSV, JSON and Markdown here, the pages in `html` and the console text in `terminal`.

`content` decides what all of them say, and `run_files` writes a run's folder.
"""
