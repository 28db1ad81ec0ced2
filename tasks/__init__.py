"""The Prefect tasks that the flows submit."""
