"""Wait for Prefect to record task runs. It does so in the background, so stopping early would lose them."""

import time
import warnings
from uuid import UUID

import httpx

from npusweep.flows.server import fail_fast_client

_STALL_LIMIT_S = 30
_POLL_S = 0.2
_FINAL_STATES = ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"]


def wait_until_recorded(flow_run_id: UUID | str | None, task_runs: int) -> None:
    """Wait until the server has recorded `task_runs` finished tasks. Warn and return if the count stalls."""
    query = {
        "flow_runs": {"id": {"any_": [str(flow_run_id)]}},
        "task_runs": {"state": {"type": {"any_": _FINAL_STATES}}},
    }
    recorded, last_rise = 0, time.monotonic()
    with fail_fast_client() as client:
        while time.monotonic() - last_rise < _STALL_LIMIT_S:
            try:
                count = client.request("POST", "/task_runs/count", json=query).json()
            except httpx.HTTPError:  # a busy database answers 503
                count = recorded
            if count >= task_runs:
                return
            if count > recorded:
                recorded, last_rise = count, time.monotonic()
            time.sleep(_POLL_S)
    warnings.warn(f"Prefect recorded only {recorded} of {task_runs} task runs", stacklevel=1)
