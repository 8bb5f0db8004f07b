"""Checks on text and lists from outside. Each returns the value or refuses it by field name."""

import re
import reprlib
from collections.abc import Sized
from typing import TypeVar

from linger_runtime.refusals import Reason, Refusal
from linger_runtime.zones import zone_named

SizedT = TypeVar("SizedT", bound=Sized)

SERVICE_PREFIX = "service/"

_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.:@+|=-]{0,127}")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")

_shortener = reprlib.Repr()
_shortener.maxstring = 80


def quote(value: object) -> str:
    """A value as it may appear in a refusal: short, and with control characters spelled out."""
    return _shortener.repr(value)


def invalid(detail: str) -> Refusal:
    return Refusal(Reason.INVALID_INPUT, detail)


def identifier(value: str, field: str) -> str:
    if _ID.fullmatch(value):
        return value
    text(value, field, 128, required=True)
    raise invalid(
        f"{field} is {quote(value)}, but may hold only ASCII letters, digits and _.:@+|=-, "
        "and must start with a letter or digit."
    )


def mailbox_id(value: str, field: str) -> str:
    identifier(value.removeprefix(SERVICE_PREFIX), field)
    return value


def text(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if required and not value:
        raise invalid(f"{field} is required.")
    if len(value) > longest:
        detail = f"{field} has {len(value):,} characters. The limit is {longest:,}."
        raise Refusal(Reason.TOO_LARGE, detail)
    if "\0" in value:
        raise invalid(f"{field} holds a NUL character, which cannot be stored. Remove it.")
    return value


def line(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if found := _CONTROL.search(text(value, field, longest, required=required)):
        raise invalid(f"{field} holds the control character {found[0]!r}. Remove it.")
    return value


def word(value: str, field: str, longest: int, *, required: bool = False) -> str:
    if " " in line(value, field, longest, required=required):
        raise invalid(f"{field} is {quote(value)}, but may not hold spaces.")
    return value


def bounded(items: SizedT, field: str, most: int) -> SizedT:
    if len(items) > most:
        raise Refusal(Reason.TOO_LARGE, f"{field} has {len(items):,} items. The limit is {most:,}.")
    return items


def time_zone(value: str, field: str) -> str:
    try:
        return zone_named(value)
    except ValueError as error:
        raise invalid(f"{field}: {error}.") from None
