"""The process that runs a command: its output streams, environment, signals and exit status."""
