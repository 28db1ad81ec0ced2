"""Prefect's own limits must not restrict the size of a sweep."""

import httpx
import pandas as pd
import pytest
from command_line import write_tiny_model
from prefect.settings import temporary_settings
from prefect_servers import MAX_PARAMETER_BYTES

from npusweep.flows.server import first_line
from npusweep.flows.temporary_server import failure_message


def test_a_sweep_runs_though_it_is_larger_than_the_cap_on_parameters(api, run, tmp_path):
    flow = api.post("/flows/", json={"name": "oversized"}).json()
    oversized = {"flow_id": flow["id"], "parameters": {"text": "x" * MAX_PARAMETER_BYTES}}
    assert api.post("/flow_runs/", json=oversized).status_code == 422

    for index in range(5):
        write_tiny_model(tmp_path / f"{index}.onnx")
    # Each model's entry takes over 300 bytes, so five models exceed this server's cap on parameters. About
    # 1,500 models would exceed Prefect's default cap.
    done = run(".", "-d", "eyeriss")

    assert done.returncode == 0, done.stderr
    assert list(pd.read_csv(tmp_path / "reports/latest/results.csv").status) == ["ok"] * 5


@pytest.mark.quick
def test_a_refusal_is_short_and_does_not_blame_a_sound_database(tmp_path):
    (tmp_path / "prefect.db").touch()
    refusal = httpx.HTTPError("Client error '422 Unprocessable Entity': " + "a model, " * 200_000)
    with temporary_settings({"server.database.connection_url": f"sqlite+aiosqlite:///{tmp_path}/prefect.db"}):
        message = failure_message(first_line(refusal))

    assert message.startswith("Prefect's temporary server failed: Client error '422")
    assert len(message) < 1000
    assert "database" not in message
    assert "prefect.db" not in message
