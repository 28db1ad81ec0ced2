"""The Prefect automation in `configs/automations`, which marks a killed run as Crashed."""

import warnings
from importlib import resources

import httpx
import yaml
from prefect import get_client
from prefect.automations import Automation

from npusweep.flows.server import first_line


def shipped_automation() -> Automation:
    text = (
        resources.files("npusweep.configs")
        .joinpath("automations/killed-runs.yaml")
        .read_text(encoding="utf-8")
    )
    return Automation.model_validate(yaml.safe_load(text))


def create_crash_automation() -> None:
    """One that has its name is left as it is, so that the user may edit or disable it."""
    automation = shipped_automation()
    try:
        with get_client(sync_client=True) as client:
            if not client.read_automations_by_name(automation.name):
                automation.create()
    except httpx.HTTPError as error:
        cause = first_line(error)
        warnings.warn(f"Prefect did not take the automation that marks killed runs: {cause}", stacklevel=1)
