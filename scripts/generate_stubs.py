"""Generate the Python stubs from `protos/`, or with --check, fail if they are out of date."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet

ROOT = Path(__file__).resolve().parent.parent
PROTOS = ROOT / "protos"
STUBS = ROOT / "libs/api/src/linger"


def generate(folder: Path) -> Path:
    protos = sorted(PROTOS.rglob("*.proto"))
    services = [proto for proto in protos if "\nservice " in proto.read_text(encoding="utf-8")]
    protoc(protos, f"--python_out={folder}", f"--mypy_out=quiet:{folder}")
    protoc(services, f"--grpc_python_out={folder}", f"--mypy_grpc_out=quiet:{folder}")

    package = folder / STUBS.name
    for directory in [package, *(path for path in package.rglob("*") if path.is_dir())]:
        (directory / "__init__.py").touch()
    (package / "py.typed").touch()
    public = [proto for proto in protos if proto.parts[-3] in ("errors", "events", "money")]
    protoc(public, f"--descriptor_set_out={folder}/set", "--include_source_info")
    described = comments(FileDescriptorSet.FromString((folder / "set").read_bytes()))
    (package / "comments.json").write_text(json.dumps(described, indent=2, sort_keys=True) + "\n")
    return package


def comments(files: FileDescriptorSet) -> dict[str, str]:
    """By full name. Stubs drop them, and the OpenAPI document wants them."""
    found = {}
    for file in files.file:
        for place in file.source_code_info.location:
            if place.leading_comments and place.path[:1] in ([4], [5]):  # A message or an enum.
                node: Any = file
                names = [file.package]
                for number, index in zip(place.path[::2], place.path[1::2], strict=True):
                    node = getattr(node, node.DESCRIPTOR.fields_by_number[number].name)[index]
                    names.append(node.name)
                found[".".join(names)] = " ".join(place.leading_comments.split())
    return found


def protoc(protos: list[Path], *outputs: str) -> None:
    # protoc looks for its plugins on PATH, and this environment need not be activated.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}", *outputs]
    subprocess.run([*command, *protos], check=True, env=os.environ | {"PATH": path})


def contents(package: Path) -> set[tuple[Path, bytes]]:
    files = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {(path.relative_to(package), path.read_bytes()) for path in files}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    with tempfile.TemporaryDirectory() as folder:
        fresh = generate(Path(folder))
        if not check:
            shutil.rmtree(STUBS, ignore_errors=True)
            shutil.copytree(fresh, STUBS)
        elif stale := {str(path) for path, _ in contents(fresh) ^ contents(STUBS)}:
            sys.exit(f"Out of date: {', '.join(sorted(stale))}. Run `make proto`.")


if __name__ == "__main__":
    main()
