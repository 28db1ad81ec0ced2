"""A board that exists only in the simulator, behind shell scripts that stand in for a user's tools.

The scripts look a model up by its checksum, since starting Python for each probe would take minutes.
"""

import subprocess

from npusweep import freeze, load, lower, simulate


def latency_ms(path, board):
    return simulate(lower(freeze(load(path), verify=False)), board).latency_ms


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def board_command(folder, models, board):
    """Write the script `run_model`, which prints the board's latency for any of the models, and return it."""
    folder.mkdir(exist_ok=True)
    sums = subprocess.run(["cksum", *models], capture_output=True, text=True, check=True).stdout.splitlines()
    rows = (f"{line.split()[0]} {latency_ms(path, board)}\n" for line, path in zip(sums, models, strict=True))
    (folder / "latencies").write_text("".join(rows), encoding="utf-8")
    look_up = f'grep "^$(cksum < "$1" | cut -d " " -f 1) " "{folder}/latencies" | cut -d " " -f 2'
    return script(folder / "run_model", f'echo "loading 1 model"\necho "mean: $({look_up}) ms"')
