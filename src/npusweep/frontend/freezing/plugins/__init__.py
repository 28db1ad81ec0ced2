"""Find and run plug-ins, which are users' own passes. Two built-in plug-ins also serve as examples."""
