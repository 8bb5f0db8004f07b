"""An agent of the user's launchd, on macOS."""

import os
import plistlib
from pathlib import Path

from linger_agent.schedulers.job import Job, Plan, Scheduler, attempt


class Launchd(Scheduler):
    advice = "It runs while you are logged in and the machine is awake."

    def plan(self, job: Job) -> Plan:
        minutes, hours = job.slots
        each_hour = [{}] if hours.step == 1 else [{"Hour": hour} for hour in hours]
        agent = {
            "Label": self.name,
            "ProgramArguments": ["/bin/sh", "-c", job.shell_line()],
            "StartCalendarInterval": [at | {"Minute": m} for at in each_hour for m in minutes],
        }
        load = ["launchctl", "bootstrap", f"gui/{os.getuid()}", str(self._file())]
        return Plan({self._file(): plistlib.dumps(agent).decode()}, [load])

    def install(self, plan: Plan) -> None:
        self.remove()
        super().install(plan)

    def is_installed(self) -> bool:
        return not attempt(["launchctl", "print", f"gui/{os.getuid()}/{self.name}"]).returncode

    def remove(self) -> None:
        attempt(["launchctl", "bootout", f"gui/{os.getuid()}/{self.name}"])  # Fails if not loaded.
        self._file().unlink(missing_ok=True)

    def _file(self) -> Path:
        return Path("~/Library/LaunchAgents").expanduser() / f"{self.name}.plist"
