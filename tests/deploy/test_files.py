"""What is shipped in deploy/, as the programs that read it judge it."""

import json
import re
import shutil
import sys

import pytest
import yaml
from prometheus_client import REGISTRY

import linger_runtime.metrics  # noqa: F401  # Which registers them.
from harness.system import System, clean_environment
from tests.deploy import control_plane
from tests.deploy.manifests import ROOT, TOOLS, of_kind, render, run
from tests.support import main_job

pytestmark = [pytest.mark.deploy, pytest.mark.timeout(600)]

# Their definitions come with CloudNativePG's operator.
NOT_AT_HAND = {("postgresql.cnpg.io/v1", "Cluster"), ("postgresql.cnpg.io/v1", "Database")}
MONITORING = ROOT / "deploy/monitoring"


@pytest.mark.parametrize("overlay", ["dev", "production", "../../tests/deploy/with_tls"])
def test_a_real_api_server_takes_the_overlay_without_a_warning(tmp_path, overlay):
    objects = [o for o in render(overlay) if (o["apiVersion"], o["kind"]) not in NOT_AT_HAND]
    text = yaml.safe_dump_all(objects)

    with control_plane.running(tmp_path) as kubectl:

        def apply(given):
            return kubectl("apply", "--validate=strict", "--warnings-as-errors", "-f-", given=given)

        applied = apply(text)
        misspelled = apply(text.replace("readinessProbe", "readynessProbe"))
        as_root = apply(text.replace("runAsNonRoot: true", "runAsNonRoot: false"))

    assert (applied.returncode, applied.stdout.count(" created")) == (0, len(objects)), applied
    assert (misspelled.returncode, "unknown field" in misspelled.stderr) == (1, True)
    assert (as_root.returncode, "PodSecurity" in as_root.stderr) == (1, True)
    assert not of_kind(objects, "Secret")


def test_production_has_two_of_everything_and_a_budget_for_each():
    objects = render("production")
    scalers = of_kind(objects, "HorizontalPodAutoscaler")

    assert (
        set(of_kind(objects, "Deployment"))
        == set(scalers)
        == set(of_kind(objects, "PodDisruptionBudget"))
    )
    assert min(scaler["spec"]["minReplicas"] for scaler in scalers.values()) == 2


def test_the_alerts_fire_when_they_should_and_each_has_a_runbook_entry():
    run(TOOLS / "promtool", "check", "rules", MONITORING / "alerts.yaml")
    run(TOOLS / "promtool", "test", "rules", ROOT / "tests/deploy/alerts_test.yaml")

    alerts = re.findall(r"alert: (\w+)", (MONITORING / "alerts.yaml").read_text())
    assert re.findall(r"## (Linger\w+)", (ROOT / "docs/runbook.md").read_text()) == alerts


def test_every_query_parses_and_names_metrics_that_exist(tmp_path):
    dashboard = (MONITORING / "dashboard.json").read_text()
    queries = [t["expr"] for panel in json.loads(dashboard)["panels"] for t in panel["targets"]]
    rules = [
        {"record": f"q{n}", "expr": q.replace("$__rate_interval", "5m")}
        for n, q in enumerate(queries)
    ]
    (tmp_path / "rules.yaml").write_text(
        yaml.safe_dump({"groups": [{"name": "x", "rules": rules}]})
    )

    run(TOOLS / "promtool", "check", "rules", tmp_path / "rules.yaml")

    text = dashboard + (MONITORING / "alerts.yaml").read_text()
    named = set(re.findall(r"\b(linger_\w+?)(?:_total|_bucket|_sum|_count)?\b", text))
    assert named == {each.name for each in REGISTRY.collect() if each.name.startswith("linger_")}


def test_compose_takes_its_file_only_with_a_password():
    command = [TOOLS / "docker-compose", f"--file={ROOT}/deploy/compose.yaml", "config"]

    run(*command, env={"POSTGRES_PASSWORD": "x"})
    with pytest.raises(AssertionError, match="Choose a password"):
        run(*command, env={})


def test_the_dockerfile_is_clean_and_its_build_stage_makes_a_working_install(tmp_path):
    run(TOOLS / "../lint/bin/hadolint", ROOT / "Dockerfile")
    source, prefix = tmp_path / "src", tmp_path / "linger"
    stage = (ROOT / "Dockerfile").read_text().split("FROM ")[1]

    for verb, rest in re.findall(r"^(COPY|RUN) (.*)", stage, re.MULTILINE):
        if verb == "RUN":
            line = rest.replace("/opt/linger", str(prefix)).replace("python ", f"{sys.executable} ")
            run("sh", "-c", line, cwd=source, env=clean_environment())
            continue
        *names, target = rest.split()
        (source / target).mkdir(parents=True, exist_ok=True)
        for name in names:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, source / target, dirs_exist_ok=True)
            else:
                shutil.copy(ROOT / name, source / target)
    shutil.rmtree(source)

    main_job.play(System(tmp_path / "run", prefix / "bin"))
