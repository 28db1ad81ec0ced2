# The nightly deployment: see docs/nightly.md.
# Relative paths start from the folder in which `prefect deploy` is run.
name: npusweep

deployments:
  - name: nightly
    entrypoint: npusweep.flows.nightly.nightly
    parameters:
      sweep: configs/default.yaml
      out: reports
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
    # A run that is due while another is going waits for it.
    concurrency_limit:
      limit: 1
      collision_strategy: ENQUEUE
    work_pool:
      name: npusweep
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_FLOWS_HEARTBEAT_FREQUENCY: "60"   # for configs/automations/killed-runs.yaml
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
