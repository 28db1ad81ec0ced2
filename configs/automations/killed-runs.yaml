# A run whose process or machine was killed stays Running, so no alert fires. This Prefect automation marks such
# a run Crashed. `npusweep serve` creates the automation. To create it yourself, run:
#     prefect automation create --from-file killed-runs.yaml
name: npusweep-crash-silent-runs
description: Marks a run of npusweep as Crashed once its heartbeats have stopped.
trigger:
  type: event
  posture: Proactive
  match:
    prefect.resource.id: prefect.flow-run.*
  match_related:
    prefect.resource.role: flow
    prefect.resource.name: [npusweep, npusweep-nightly]
  after: [prefect.flow-run.Running, prefect.flow-run.heartbeat]
  # Another heartbeat, or a change of state, shows that the run is alive.
  expect: [prefect.flow-run.*]
  for_each: [prefect.resource.id]
  threshold: 1
  # The seconds of silence that are allowed. Keep this well above PREFECT_FLOWS_HEARTBEAT_FREQUENCY, which
  # npusweep sets to 60 and whose default in Prefect is 180.
  within: 300
actions:
  - type: change-flow-run-state
    state: CRASHED
    message: Its heartbeats stopped, as when its process or its machine is killed.
