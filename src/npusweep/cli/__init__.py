"""The command line. `app` is the entry point, and every other file here is one command."""
