"""A cron job of Hermes Agent's, with a script as its gate."""

import json
import os
import shlex
from pathlib import Path

from linger_agent import prompts
from linger_agent.schedulers.job import Job, Plan, Scheduler, refusal, require

# Hermes wakes the model on any exit but 0, so even a missing `linger` must end in one.
_SCRIPT = """\
#!/bin/bash
{linger} poll --for hermes || echo '{{"wakeAgent": false}}'
"""


class Hermes(Scheduler):
    needs_handler = False
    advice = "Hermes runs its jobs only while `hermes gateway` is running."

    def plan(self, job: Job) -> Plan:
        script, prompt = self._script(), prompts.write(job.linger, job.instructions, "[SILENT]")
        create = ["hermes", "cron", "create", job.slots.cron(), prompt, "--name", self.name]
        create += ["--script", script.name, "--deliver", "local"]
        return Plan({script: _SCRIPT.format(linger=shlex.join(job.linger))}, [create])

    def install(self, plan: Plan) -> None:
        earlier = self._job_ids()
        super().install(plan._replace(commands=[]))
        said = require(plan.commands[0])
        if self._job_ids() == earlier:  # Its cron commands exit 0 even when they fail.
            raise refusal(plan.commands[0], said.decode(errors="replace"))
        self._remove_jobs(earlier)

    def is_installed(self) -> bool:
        return bool(self._job_ids()) and self._script().exists()

    def remove(self) -> None:
        self._remove_jobs(self._job_ids())
        self._script().unlink(missing_ok=True)

    def _remove_jobs(self, job_ids: list[str]) -> None:
        for job_id in job_ids:
            said = require(["hermes", "cron", "remove", job_id])
            if job_id in self._job_ids():
                raise refusal(["hermes", "cron", "remove"], said.decode(errors="replace"))

    def _job_ids(self) -> list[str]:
        table = _home() / "cron" / "jobs.json"
        jobs = json.loads(table.read_bytes())["jobs"] if table.exists() else []
        return [job["id"] for job in jobs if job.get("name") == self.name]

    def _script(self) -> Path:
        return _home() / "scripts" / f"{self.name}.sh"


def _home() -> Path:
    return Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()
