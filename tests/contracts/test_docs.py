"""The docs are checked against the code, and their examples are run."""

import asyncio
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from prometheus_client import REGISTRY

from harness.system import System
from linger_agent import arguments
from linger_agent.exits import Failure
from linger_api.event_data import EVENT_TYPES
from linger_gateway.app import openapi_document
from linger_launcher.services import SERVICES
from tests.support import guide
from tests.support.stories import sqlite_only

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_every_setting_is_documented():
    fields = {field for service in SERVICES.values() for field in service.settings.model_fields}

    assert set(re.findall(r"`LINGER_(\w+)`", page("operating.md"))) == set(map(str.upper, fields))


def test_every_event_type_is_documented():
    assert [name for name in EVENT_TYPES if f"`{name}`" not in page("events.md")] == []


def test_the_table_of_errors_is_the_one_in_the_openapi_document():
    assert openapi_document("")["components"]["schemas"]["Reason"]["description"] in page(
        "errors.md"
    )


def test_every_metric_is_documented():
    names = [each.name for each in REGISTRY.collect() if each.name.startswith("linger_")]

    assert [name for name in names if f"`{name}" not in page("observing.md")] == []


def test_every_command_is_documented_and_its_example_is_good_usage():
    with pytest.raises(Failure):
        arguments.parse([])  # Which loads them all.
    rows = [row.split("|", 1)[1] for row in page("cli.md").splitlines() if row.startswith("| `")]

    for names, _, example, _, function in arguments._declared:
        assert arguments.parse(shlex.split(example.partition("<")[0])).command is function
        assert any(all(re.search(rf"\b{name}\b", row) for name in names) for row in rows), names


@sqlite_only
async def test_the_curl_loop_prints_each_event_once(platform, agent):
    [loop] = guide.blocks(page("http.md"))
    environment = {"URL": platform.url, "TOKEN": agent.token, "PATH": "/usr/bin:/bin"}
    process = await asyncio.create_subprocess_shell(
        loop, env=environment, cwd=platform.folder, stdout=subprocess.PIPE, process_group=0
    )
    try:
        for number in (1, 2):
            await platform.publish(agent.id, data=f"第{number}\n\\封")
            assert json.loads(await process.stdout.readline())["data"] == f"第{number}\n\\封"
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        await process.wait()


def test_every_guarantee_names_tests_that_exist():
    tests = "".join(path.read_text() for path in ROOT.glob("tests/**/test_*.py"))

    named = re.findall(r"`(test_\w+)`", page("guarantees.md"))

    assert [name for name in named if f"def {name}(" not in tests] == []


def test_every_link_leads_somewhere():
    links = [(p, link) for p in PAGES for link in re.findall(r"]\(([^)#]+)", p.read_text())]

    assert [link for path, link in links if not (path.parent / link).exists()] == []


@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("grpc.md", "1 task.matched 81\n2 task.selected 81\n"),
        ("own-marketplace.md", "Refused: the cap is 1000.00\n"),
    ],
)
def test_a_python_example_runs_and_may_be_run_again(tmp_path, name, output):
    [example] = re.findall(r"```python\n(.*?)```", page(name), re.DOTALL)

    with System(tmp_path) as system:
        for _ in range(2):
            command = [sys.executable, "-c", example]
            assert subprocess.check_output(command, env=system.environment, text=True) == output
