"""Follow the guide: write its files, run its commands, and check that they print what the guide shows."""

import re
import shlex
from pathlib import Path

import pandas as pd
import yaml
from command_line import NPUSWEEP, environment, eventually, in_background
from in_process import npusweep_in_process

GUIDE = (Path(__file__).parents[2] / "docs/use/guide.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", GUIDE, re.MULTILINE | re.DOTALL)


def one_night(api, command, folder, settings):
    """Serve the deployment for one flow run, and return that run's final state."""
    address = "/deployments/name/npusweep-nightly/nightly"
    with in_background([*NPUSWEEP, *command], cwd=folder, env=environment(**settings)) as served:
        eventually(lambda: served.poll() is not None or api.get(address).is_success, pause_s=0.2)
        deployment = api.get(address).raise_for_status().json()["id"]
        try:
            run = api.post(f"/deployments/{deployment}/create_flow_run", json={}).raise_for_status().json()

            def final_state():
                state = api.get(f"/flow_runs/{run['id']}").json()["state"]
                return state["type"] in ("COMPLETED", "FAILED", "CRASHED") and state

            return eventually(final_state, pause_s=0.5)
        finally:
            # Delete the deployment, or the server would keep scheduling it during other tests.
            api.delete(f"/deployments/{deployment}")
            for automation in api.post("/automations/filter").json():
                api.delete(f"/automations/{automation['id']}")


def test_the_guide_leads_to_a_chip_a_change_and_a_gate(api, prefect_home, run, tmp_path):
    settings = {"PREFECT_HOME": prefect_home, "PREFECT_API_URL": api.base_url}
    printed, commands = [], []
    for language, text in BLOCKS:
        if language == "yaml":
            (tmp_path / text.split()[1]).write_text(text, encoding="utf-8")
        elif language == "text":
            assert [line for line in text.splitlines() if line.split() not in printed] == []
        else:
            _, *command = shlex.split(text, comments=True)
            commands.append(command[0])
            if command[0] == "serve":
                state = one_night(api, command, tmp_path, settings | {"PREFECT_RUNNER_POLL_FREQUENCY": 1})
                assert state["message"].startswith("All 1 pairs simulated. See"), state
            else:
                name, *arguments = command
                done = run(*arguments) if name == "run" else npusweep_in_process(*command, cwd=tmp_path)
                assert done.returncode == (3 if "# exits 3" in text else 0), done.stderr
                printed = [line.split() for line in done.stdout.splitlines()]
    assert commands == ["run", "inspect", "run", "serve"]

    remedies = pd.read_csv(tmp_path / "reports/latest/results.csv").set_index("device").remedy_entry
    assert yaml.safe_load(remedies["dpu-b4096-kv260"])["dims"] == {"height": 224, "width": 224}
    fixes = pd.read_csv(tmp_path / "reports/latest/advice.csv").query("device == 'dpu-b4096-kv260' and mends")
    (pasted,) = yaml.safe_load((tmp_path / "kv260.yaml").read_text())["models"]
    assert {"optimization": pasted["optimization"]} in map(yaml.safe_load, fixes.entry)
    assert list(pd.read_csv(tmp_path / "kv260/latest/changes.csv").verdict) == ["unchanged"]
