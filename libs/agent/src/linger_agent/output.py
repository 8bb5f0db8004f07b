"""Writing to the standard streams: always UTF-8, and never a character that a terminal acts on."""

import json
import os
import re
from argparse import Namespace
from contextlib import suppress

from linger_agent.exits import Exit, Failure

# Controls, separators, and what is invisible or reorders text. Joiners stay: scripts need them.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff"
    "\U000e0000-\U000e007f]"
)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def show(*lines: str) -> None:
    """Returns only once all is written. No line can become two, whatever text it holds."""
    try:
        _write(1, lines)
    except OSError as error:
        detail = f"Cannot write to standard output: {error.strerror}."
        raise Failure(Exit.FAULT, "OUTPUT_FAILED", detail) from None


def answer(arguments: Namespace, value: object, *lines: str) -> None:
    """Show the value under --json, and else the lines."""
    show(*[as_json(value)] if arguments.json else lines)


def warn(*lines: str) -> None:
    with suppress(OSError):
        _write(2, lines)


def warn_of(program: str, reason: str, detail: str, *, in_json: bool) -> None:
    warn(as_json({"reason": reason, "detail": detail}) if in_json else f"{program}: {detail}")


def _write(fd: int, lines: tuple[str, ...]) -> None:
    # The escapes are JSON's, so a line of JSON still means the same.
    safe = (_UNSAFE.sub(lambda found: json.dumps(found[0])[1:-1], line) for line in lines)
    write_all(fd, "".join(f"{line}\n" for line in safe).encode())


def write_all(fd: int, data: bytes) -> None:
    # Unbuffered, so that nothing is left for Python to fail on as it exits.
    left = memoryview(data)
    while left:
        left = left[os.write(fd, left) :]
