"""The `linger` command with its libraries, as one file that needs only Python."""

import io
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata, resources
from pathlib import Path

_LIBRARIES = ("cronsim", "fastjsonschema")
_MAIN = """\
import sys

if sys.version_info < (3, 11):
    sys.stderr.write("linger: this needs Python 3.11 or later.\\n")
    sys.exit(70)  # Never 1, which means mail.

from linger_agent.main import main

sys.exit(main())
"""


@cache
def build() -> bytes:
    """The same bytes on every replica of a release, so one's checksum fits another's file."""
    file = io.BytesIO()
    file.write(b"#!/usr/bin/env python3\n")
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in sorted(_contents()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _contents() -> Iterator[tuple[str, bytes]]:
    yield "__main__.py", _MAIN.encode()
    for package in ("linger_agent", *_LIBRARIES):
        folder = Path(str(resources.files(package)))
        for path in folder.rglob("*.py"):
            yield str(path.relative_to(folder.parent)), path.read_bytes()
    for library in _LIBRARIES:
        for listed in metadata.files(library) or ():
            if listed.name.startswith("LICENSE"):
                yield f"{library}/{listed.name}", listed.read_binary()
