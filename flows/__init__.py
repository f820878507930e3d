"""Prefect flows and tasks: order, retries, parallelism and artifacts."""
