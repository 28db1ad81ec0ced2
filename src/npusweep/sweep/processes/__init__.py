"""Run work in child processes, so that a crash, a hang or high memory use can't harm the parent."""
