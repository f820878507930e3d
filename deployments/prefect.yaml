# Ingestion and retraining on a Prefect work pool. README.md beside this file has the commands.
# Set `project` to the folder that holds your kgpop.toml, as the workers see it.
name: kgpop

# kgpop is installed on the workers, so there is no code to fetch.
pull: []

definitions:
  project: &project "{{ $KGPOP_PROJECT }}"
  quiet: &quiet
    env:
      DO_NOT_TRACK: "1"
      HF_HUB_DISABLE_TELEMETRY: "1"

deployments:
  - name: ingest
    description: Read new and changed documents, and publish the facts.
    entrypoint: kgpop.flows.ingest.ingest
    parameters:
      project: *project
    schedules:
      - cron: "0 2 * * *"
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW # the run that is under way does the same work
    work_pool:
      name: kgpop
      work_queue_name: cpu
      job_variables: *quiet

  - name: retrain
    description: Train a new model, and promote it unless it is worse than the current one.
    entrypoint: kgpop.flows.ingest.ingest
    parameters:
      project: *project
      options:
        retrain: true
    schedules:
      - cron: "0 12 * * 0"
    concurrency_limit:
      limit: 1
      collision_strategy: CANCEL_NEW
    work_pool:
      name: kgpop
      work_queue_name: gpu
      job_variables: *quiet
