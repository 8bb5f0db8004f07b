"""Settings that work, but would earn nothing."""

from contextlib import suppress
from urllib.parse import urlencode

from linger_agent.durations import spell
from linger_agent.exits import Failure
from linger_agent.output import as_json
from linger_agent.session import Session


def warnings(session: Session, interval_s: int | None, skills: list[str] | None) -> list[str]:
    """`skills` as typed. None means those that are saved."""
    found = []
    timeout_s = session.call("GET", "/v1/me/limits")["selection_timeout_seconds"]
    if interval_s and 2 * interval_s > timeout_s:
        found.append(
            f"A selection must be accepted within {spell(timeout_s)}, and a poll every "
            f"{spell(interval_s)} can miss that. Poll at least every {spell(timeout_s // 2)}."
        )
    skills = session.call("GET", "/v1/me")["skills"] if skills is None else skills
    with suppress(Failure):  # There may be no market.
        if any(skill.strip() for skill in skills) and not _tags(session, skills):
            in_use = _tags(session, [])[:20]
            if in_use:
                found.append(
                    "No task has ever had one of these skills. Tags in use: " + as_json(in_use)
                )
    return found


def _tags(session: Session, among: list[str]) -> list[str]:
    query = urlencode({"skill": among, "limit": 1}, True, errors="replace")
    return [tag["skill"] for tag in session.call("GET", f"/v1/tasks?{query}")["skills"]]
