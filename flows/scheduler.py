"""The process behind `kgpop schedule`: it registers the deployments, and runs them one at a time when they are due."""

import json
import sys
from pathlib import Path
from typing import Any

from prefect import serve
from prefect.client.schemas.schedules import CronSchedule
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from kgpop.flows.ingest import ingest
from kgpop.flows.lifetime import exit_with_parent
from kgpop.workspace.keys import key


def main(*, project: str, options: dict[str, Any], cron: str, retrain_cron: str | None, timezone: str) -> None:
    def deployment(name: str, expression: str, extra: dict[str, Any]) -> Any:
        try:
            schedule = CronSchedule(cron=expression, timezone=timezone)
        except ValidationError as error:
            sys.exit(f'{error.errors()[0]["msg"]}. Give five cron fields, as in "0 2 * * *", and an IANA time zone.')
        workspace = options["workspace"]  # in the name, since several workspaces may share one server
        return ingest.to_deployment(
            f"{name}-{Path(workspace).name}-{key(workspace)[:6]}",
            schedules=[schedule],
            parameters={"project": project, "options": options | extra},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )

    retraining = [deployment("retrain", retrain_cron, {"retrain": True})] if retrain_cron else []
    serve(deployment("ingest", cron, {}), *retraining, limit=1, print_starting_message=False)


if __name__ == "__main__":
    exit_with_parent()
    main(**json.loads(sys.argv[1]))
