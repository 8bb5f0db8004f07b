"""The docs are checked against the code, and their examples are run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from harness.system import System
from linger_api.event_data import EVENT_TYPES
from linger_launcher.services import SERVICES

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def page(name):
    return (ROOT / "docs" / name).read_text()


def test_every_setting_is_documented():
    fields = {field for service in SERVICES.values() for field in service.settings.model_fields}

    assert set(re.findall(r"`LINGER_(\w+)`", page("operating.md"))) == set(map(str.upper, fields))


def test_every_event_type_is_documented():
    assert [name for name in EVENT_TYPES if f"`{name}`" not in page("events.md")] == []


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
