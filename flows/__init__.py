"""The Prefect flows, and the servers, task runners and deployments that they run on."""
