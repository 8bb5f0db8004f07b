"""The schedulers that `linger setup` can give a job to, one module each."""

from linger_agent.schedulers.cron import Cron
from linger_agent.schedulers.hermes import Hermes
from linger_agent.schedulers.job import Scheduler
from linger_agent.schedulers.launchd import Launchd
from linger_agent.schedulers.openclaw import OpenClaw
from linger_agent.schedulers.systemd import Systemd

SCHEDULERS: dict[str, type[Scheduler]] = {
    "cron": Cron,
    "systemd": Systemd,
    "launchd": Launchd,
    "hermes": Hermes,
    "openclaw": OpenClaw,
}
