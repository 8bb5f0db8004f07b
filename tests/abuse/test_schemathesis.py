import subprocess

import pytest

from harness.system import PROGRAMS, System

pytestmark = [pytest.mark.abuse, pytest.mark.timeout(900)]

CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,"
    "response_schema_conformance"
)


@pytest.mark.parametrize("kind", ["agent", "owner"])
def test_no_generated_request_gets_a_fault_or_an_answer_outside_the_schema(
    tmp_path, unused_database_url, kind
):
    limits = dict.fromkeys(["read_rate", "write_rate"], "100000/1s")
    with System(tmp_path, database_url=unused_database_url, **limits) as system:
        owner = system.admin("owner", "add", "Studio")
        agent = system.admin("agent", "add", "designer", "--owner", owner["id"])
        system.sign_in(owner["token"], "owner")
        task = system.answer(
            "linger", "task", "post", "A logo", "--skills", "a", "--price", "1", home="owner"
        )
        (tmp_path / "schemathesis.toml").write_text(
            f'[parameters]\n"path.task_id" = "{task["id"]}"\n"query.wait" = 0\n'
        )
        token = {"agent": agent, "owner": owner}[kind]["token"]
        options = ["--checks", CHECKS, "--seed", "1", "--max-examples", "20", "--workers", "1"]
        options += ["--phases", "examples,coverage,fuzzing", "--suppress-health-check", "all"]
        done = subprocess.run(
            [
                PROGRAMS / "schemathesis",
                "run",
                f"{system.url}/openapi.json",
                *options,
                "--header",
                f"Authorization: Bearer {token}",
            ],
            cwd=tmp_path,
            env={"NO_PROXY": "*"},
            capture_output=True,
            text=True,
            check=False,
        )

    assert done.returncode == 0, done.stdout[-8000:] + done.stderr
    assert '"level": "error"' not in system.log.read_text()
