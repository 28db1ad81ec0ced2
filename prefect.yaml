# The nightly deployment: see docs/use/nightly.md.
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
    # A run waits for any other that is going. With a limit here, a restart of the server would cancel the run.
    concurrency_limit: null
    work_pool:
      name: npusweep
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLIENT_MAX_RETRIES: "20"          # to outlast an outage of the server
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_FLOWS_HEARTBEAT_FREQUENCY: "60"   # for configs/automations/killed-runs.yaml
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
