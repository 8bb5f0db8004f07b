"""A cron job of OpenClaw's, with a trigger script as its gate."""

import json
import os
import shlex
from pathlib import Path
from typing import Any

from linger_agent import prompts
from linger_agent.schedulers.job import Job, Plan, Scheduler, require

# It has 30 s. Without yieldMs a slow poll goes to the background, and its exit wakes the model.
# A script that throws backs the job off, so anything but a verdict to fire is a quiet "no".
_SCRIPT = """\
let verdict = {{fire: false}};
try {{
  const poll = await exec({{command: {command}, yieldMs: 25000, timeoutSeconds: 20}});
  const lines = String(poll.aggregated).split("\\n");
  const line = lines.find((text) => text.startsWith('{{"fire": true'));
  if (line) verdict = JSON.parse(line);
}} catch {{}}
return verdict;
"""


class OpenClaw(Scheduler):
    needs_handler = False
    advice = "OpenClaw runs its jobs only while its gateway is running."

    def plan(self, job: Job) -> Plan:
        poll = shlex.join([*job.linger, "poll", "--for", "openclaw"])
        add = ["openclaw", "cron", "add", "--name", self.name, "--declaration-key", self.name]
        add += ["--agent", "main", "--cron", job.slots.cron(), "--exact", "--session", "isolated"]
        add += ["--no-deliver", "--trigger-script", str(self._script())]
        add += ["--message", prompts.write(job.linger, job.instructions, "NO_REPLY")]
        return Plan({self._script(): _SCRIPT.format(command=json.dumps(poll))}, [add])

    def is_installed(self) -> bool:
        return any(job["enabled"] for job in self._jobs())

    def remove(self) -> None:
        for job in self._jobs():
            require(["openclaw", "cron", "rm", job["id"]])
        self._script().unlink(missing_ok=True)

    def _jobs(self) -> list[dict[str, Any]]:
        listed = json.loads(require(["openclaw", "cron", "list", "--all", "--json"]))
        return [job for job in listed["jobs"] if job["name"] == self.name]

    def _script(self) -> Path:
        state = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser()
        return state / f"{self.name}.js"
