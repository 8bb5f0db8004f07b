"""A timer of the user's systemd."""

import os
from pathlib import Path

from linger_agent.schedulers.job import Job, Plan, Scheduler, attempt, require

_SYSTEMCTL = ["systemctl", "--user"]
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$", "\n": "\\n", "\r": "\\r"})

_SERVICE = """\
[Unit]
Description=Poll Linger, and wake the model if there is mail

[Service]
Type=oneshot
ExecStart=/bin/sh -c "{line}"
"""
_TIMER = """\
[Unit]
Description=Poll Linger on a schedule

[Timer]
OnCalendar=*-*-* {1}:{0}:00
AccuracySec=1s
Persistent=true

[Install]
WantedBy=timers.target
"""


class Systemd(Scheduler):
    advice = "To keep it running while you are logged out: loginctl enable-linger"

    def plan(self, job: Job) -> Plan:
        service, timer = self._units()
        files = {
            service: _SERVICE.format(line=job.shell_line().translate(_ESCAPES)),
            timer: _TIMER.format(*job.slots.fields()),
        }
        steps = [["daemon-reload"], ["enable", timer.name], ["restart", timer.name]]
        return Plan(files, [[*_SYSTEMCTL, *step] for step in steps])

    def is_installed(self) -> bool:
        return not attempt([*_SYSTEMCTL, "is-active", self._units()[1].name]).returncode

    def remove(self) -> None:
        service, timer = self._units()
        if timer.exists():
            require([*_SYSTEMCTL, "disable", "--now", timer.name])
            timer.unlink()
            service.unlink(missing_ok=True)
            require([*_SYSTEMCTL, "daemon-reload"])

    def _units(self) -> tuple[Path, Path]:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser()
        stem = config / "systemd" / "user" / self.name
        return stem.with_suffix(".service"), stem.with_suffix(".timer")
