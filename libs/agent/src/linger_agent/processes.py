"""Whether a process is still the one that it was."""

import sys
from pathlib import Path


def birth_of(pid: int) -> str | None:
    """Text that no later process with this id will share. None if it is not running."""
    if sys.platform == "linux":
        try:
            stat = Path(f"/proc/{pid}/stat").read_bytes()
        except (FileNotFoundError, ProcessLookupError):
            return None
        state, *fields = stat.rpartition(b")")[2].decode().split()
        birth = f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {fields[18]}"
    else:
        import subprocess

        command = ["/bin/ps", "-o", "state=,lstart=", "-p", str(pid)]
        said = subprocess.run(command, capture_output=True, env={"TZ": "UTC"}, check=False).stdout
        state, _, birth = " ".join(said.decode().split()).partition(" ")
    return None if state[:1] in ("", "Z") else birth
