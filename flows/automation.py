"""Install the Prefect automation from `configs/automations` that marks a killed run as Crashed."""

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
    """Create the automation, unless one with its name exists, which the user may have edited or disabled."""
    automation = shipped_automation()
    try:
        with get_client(sync_client=True) as client:
            if not client.read_automations_by_name(automation.name):
                automation.create()
    except httpx.HTTPError as error:
        cause = first_line(error)
        warnings.warn(
            f"Prefect could not create the automation that marks killed runs: {cause}", stacklevel=1
        )
