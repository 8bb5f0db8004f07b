"""`linger-server up` and the commands around it, as real processes in a folder of their own."""

import json
import os
import signal
import subprocess
import sysconfig
from pathlib import Path
from typing import Any, Self

from harness.ports import free_port
from linger_runtime.settings import Settings

PROGRAMS = Path(sysconfig.get_path("scripts"))

Result = subprocess.CompletedProcess[str]


def clean_environment() -> dict[str, str]:
    """This process's, less whatever would point a command at the user's own Linger."""
    unwanted = ("LINGER_", "PYTHONDONTWRITEBYTECODE")  # An installed command has its bytecode.
    return {name: value for name, value in os.environ.items() if not name.startswith(unwanted)}


class System:
    def __init__(self, folder: Path, programs: Path = PROGRAMS, /, **settings: str | None) -> None:
        """`settings` are named as in LINGER_*, in lower case. One that is None is left out."""
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.programs = programs
        self.port = free_port(in_a_row=6)
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "up.log"
        given = settings | {"data": str(folder / "data")}
        self.environment = clean_environment() | {
            f"LINGER_{name.upper()}": value for name, value in given.items() if value is not None
        }

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self, *options: str) -> str:
        """Returns what `up` printed, once it is ready."""
        ports = ["--port", str(self.port), "--grpc-port", str(self.port + 1)]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.programs / "linger-server", "up", *ports, *options],
                env=self.environment,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                process_group=0,
            )
        welcome = ""
        for line in self.process.stdout or ():
            welcome += line
            if line.startswith("Ctrl-C"):
                return welcome
        self.stop()
        raise RuntimeError(f"Linger did not start:\n{self.log.read_text()}")

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def kill(self) -> None:
        """`kill -9` every process at once."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def settings(self) -> Settings:
        """What a `Client` needs to reach this system."""
        return Settings(_env_file=self.folder / "data" / "linger.env")

    def spawn(self, program: str, *arguments: str, home: str = "agent") -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.programs / program, *arguments],
            env=self.environment | {"LINGER_HOME": str(self.folder / home)},
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def run(self, program: str, *arguments: str, home: str = "agent", stdin: str = "") -> Result:
        process = self.spawn(program, *arguments, home=home)
        out, err = process.communicate(stdin)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def admin(self, *arguments: str) -> Any:
        return self.answer("linger-server", *arguments)

    def answer(self, program: str, *arguments: str, home: str = "agent") -> Any:
        """The JSON of a command that must succeed."""
        return json.loads(_succeeded(self.run(program, *arguments, "--json", home=home)))

    def sign_in(self, token: str, home: str = "agent") -> None:
        _succeeded(self.run("linger", "login", self.url, home=home, stdin=token))


def _succeeded(result: Result) -> str:
    if result.returncode:
        raise RuntimeError(f"{result.args} exited {result.returncode}: {result.stderr}")
    return result.stdout
