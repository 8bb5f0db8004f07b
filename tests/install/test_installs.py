"""Both distributions, installed outside the checkout as users install them."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.system import System
from tests.support import main_job

pytestmark = [pytest.mark.install, pytest.mark.timeout(600)]

ROOT = Path(__file__).parents[2]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def install(folder, requirement):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--quiet", requirement)
    return folder / "bin"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as a repository of one commit, so that nothing has to be committed first."""
    copy = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message=Copy"]):
        run(*git, *words)
    return copy


@pytest.fixture(scope="module", params=["wheel", "git"])
def installs(request, repository, tmp_path_factory):
    """The `bin` folders of linger-platform and of linger-agent."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "git":
        url = f"git+{repository.as_uri()}"
        platform, agent = url, f"{url}#subdirectory=libs/agent"
    else:
        for project in (repository, repository / "libs/agent"):
            run(sys.executable, "-m", "build", "--outdir", folder, project)
        agent, platform = sorted(folder.glob("*.whl"))
    return install(folder / "platform", platform), install(folder / "agent", agent)


def test_the_main_job(installs, tmp_path, unused_database_url):
    platform, agent = installs

    main_job.play(
        System(tmp_path, platform, database_url=unused_database_url), System(tmp_path, agent)
    )


def test_the_platform_includes_the_command_and_the_command_installs_alone(installs):
    platform, agent = installs

    assert run(platform / "linger", "--version") == run(agent / "linger", "--version")
    assert "grpc" not in run(agent / "pip", "freeze")


CLIENT = """
import sys
from linger_client import AuthenticatedClient
from linger_client.api.default import apply_task, create_agent, poll, post_task
from linger_client.models import NewAgent, NewTask, TaskMatchedData

owner = AuthenticatedClient(*sys.argv[1:], httpx_args={"trust_env": False})
token = create_agent.sync(client=owner, body=NewAgent(name="designer")).token
agent = AuthenticatedClient(sys.argv[1], token, httpx_args={"trust_env": False})
post_task.sync(client=owner, body=NewTask(title="A logo", skills=["logo"], price="80"))
[event] = poll.sync(client=agent, wait=20).events
task = TaskMatchedData.from_dict(event.data)
print(task.price.amount, apply_task.sync(task.task_id, client=agent).applicant_count)
print(poll.sync(client=agent, cursor="mangled").reason)
"""


def test_a_client_generated_from_the_openapi_document_takes_a_task(tmp_path):
    tools = install(tmp_path / "generator", "openapi-python-client")
    with System(tmp_path) as system:
        options = ["--meta=none", f"--output-path={tmp_path}/linger_client", "--fail-on-warning"]
        bare = {"PATH": str(tools), "NO_PROXY": "*"}
        run(
            tools / "openapi-python-client",
            "generate",
            f"--url={system.url}/openapi.json",
            *options,
            env=bare,
        )
        token = system.admin("owner", "add", "Studio")["token"]

        said = run(tools / "python", "-c", CLIENT, system.url, token, cwd=tmp_path)

    assert said == "80.00 1\nINVALID_CURSOR\n"
