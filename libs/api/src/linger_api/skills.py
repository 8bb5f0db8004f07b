"""Skill tags, folded so that they match however they were typed."""

import re
import unicodedata
from collections.abc import Collection

from linger_runtime import fields
from linger_runtime.refusals import Reason

MAX_SKILLS = 100
MAX_SKILL_LENGTH = 64

# NFKC has already turned the full-width comma and semicolon into these.
_SEPARATOR = re.compile(r"[,;、،\n]")


def fold(skills: Collection[str], field: str = "skills") -> list[str]:
    """The distinct tags, sorted. Case, width and spacing are dropped, and commas separate."""
    typed = fields.text(",".join(skills), field, 2 * MAX_SKILLS * MAX_SKILL_LENGTH)
    # Folding case can undo the normal form, so it is applied on both sides.
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", typed).casefold())
    visible = "".join(c for c in folded if unicodedata.category(c) != "Cf")
    tags = {" ".join(tag.split()) for tag in _SEPARATOR.split(visible)} - {""}
    for tag in fields.bounded(tags, field, MAX_SKILLS):
        if len(fields.line(tag, field, len(tag))) > MAX_SKILL_LENGTH:
            fault = f"has a tag of over {MAX_SKILL_LENGTH} characters: {fields.quote(tag)}."
            raise fields.faulty(field, fault, Reason.TOO_LARGE)
    return sorted(tags)
