"""Checks on text and lists from outside. Each returns the value or refuses it by field name."""

import re
import reprlib
from collections.abc import Callable, Sized
from typing import TypeVar

from linger_agent.durations import describe
from linger_agent.zones import zone_named
from linger_runtime.refusals import Reason, Refusal

SizedT = TypeVar("SizedT", bound=Sized)

SERVICE_PREFIX = "service/"

is_identifier = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@+|=-]{0,127}").fullmatch
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

_shortener = reprlib.Repr()
_shortener.maxstring = 80


def quote(value: object) -> str:
    """A value as it may appear in a refusal: short, and with control characters spelled out."""
    return _shortener.repr(value)


def invalid(detail: str) -> Refusal:
    return Refusal(Reason.INVALID_INPUT, detail)


def faulty(field: str, fault: str, reason: Reason = Reason.INVALID_INPUT) -> Refusal:
    """`fault` completes a sentence that starts with the field's name."""
    return Refusal(reason, f"{field} {fault}", field=field)


def not_found(kind: str, wanted_id: str) -> Refusal:
    return Refusal(Reason.NOT_FOUND, f"There is no {kind} {quote(wanted_id)}. Check the id.")


def stopped(agent_id: str) -> Refusal:
    detail = f"The agent {agent_id} was stopped. Reissuing its token brings it back."
    return Refusal(Reason.WRONG_STATE, detail)


def identifier(value: str, field: str) -> str:
    if is_identifier(value):
        return value
    text(value, field, 128, required=True)
    raise faulty(
        field,
        f"is {quote(value)}, but may hold only ASCII letters, digits and _.:@+|=-, "
        "and must start with a letter or digit.",
    )


def mailbox_id(value: str, field: str) -> str:
    identifier(value.removeprefix(SERVICE_PREFIX), field)
    return value


def text(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if required and not value:
        raise faulty(field, "is required.")
    if len(value) > longest:
        fault = f"has {len(value):,} characters. The limit is {longest:,}."
        raise faulty(field, fault, Reason.TOO_LARGE)
    if "\0" in value:
        raise faulty(field, "holds a NUL character, which cannot be stored. Remove it.")
    return value


def message(value: str, field: str = "text", *, required: bool = False) -> str:
    """Text for an event, whose 64 KiB it fits even if every character has to be escaped."""
    return text(value if value.strip() else "", field, 10_000, required=required)


def line(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if found := _CONTROL.search(text(value, field, longest, required=required)):
        raise faulty(field, f"holds the control character {found[0]!r}. Remove it.")
    return value


def word(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if " " in line(value, field, longest, required=required):
        raise faulty(field, f"is {quote(value)}, but may not hold spaces.")
    return value


def bounded(items: SizedT, field: str, most: int) -> SizedT:
    if len(items) > most:
        raise faulty(field, f"has {len(items):,} items. The limit is {most:,}.", Reason.TOO_LARGE)
    return items


def seconds(value: int, field: str, least: int, most: int) -> int:
    if not least <= value <= most:
        raise faulty(field, f"is {value}, but must be from {least} to {most} ({describe(most)}).")
    return value


def page(cursor: str, limit: int) -> tuple[str, int]:
    """The cursor and the size of one page of a listing."""
    return text(cursor, "cursor", 256), page_size(limit)


def page_size(limit: int) -> int:
    if limit < 0:
        raise invalid(f"limit is {limit}, but may not be negative.")
    return min(limit or 100, 1000)


def parsed(parse: Callable[[str], str], value: str, field: str) -> str:
    """`parse` raises ValueError with a message for the user."""
    try:
        return parse(value)
    except ValueError as error:
        raise invalid(f"{field}: {error}.") from None


def time_zone(value: str, field: str) -> str:
    return parsed(zone_named, value, field)
