"""The rendered manifests, and what the kubelet and the database would make of them."""

import secrets
import subprocess
from pathlib import Path

import psycopg
import sqlalchemy as sa
import yaml

from harness import postgres
from harness.pods import Template

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools/k8s/bin"
SERVICES = ("mailbox", "gate", "witness", "market")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def render(overlay):
    text = run(TOOLS / "kubectl", "kustomize", ROOT / "deploy/k8s" / overlay)
    return list(yaml.safe_load_all(text))


def of_kind(objects, kind):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def operators_secrets():
    made = {f"{name}-database": {"password": f"{secrets.token_hex()}@'%"} for name in SERVICES}
    return made | {"linger": {"LINGER_SERVICE_TOKEN": secrets.token_hex()}}


def create_databases(server_url, supplied):
    """With the dev overlay's own script."""
    passwords = {f"{n.upper()}_PASSWORD": supplied[f"{n}-database"]["password"] for n in SERVICES}
    script = ROOT / "deploy/k8s/dev/databases.sql"
    psql = postgres.find_programs() / "psql"
    run(psql, "--variable=ON_ERROR_STOP=1", f"--file={script}", server_url, env=passwords)


def can_connect(server_url, role, database, supplied):
    password = supplied[f"{role}-database"]["password"]
    try:
        psycopg.connect(server_url, user=role, dbname=database, password=password).close()
    except psycopg.OperationalError:
        return False
    return True


def templates(objects, supplied, database_port, **more):
    """Only the database's address differs from the manifests, and `more`."""
    maps, found = of_kind(objects, "ConfigMap"), {}
    for name, deployment in of_kind(objects, "Deployment").items():
        [container] = deployment["spec"]["template"]["spec"]["containers"]
        environment = {}
        for source in container["envFrom"]:
            if "secretRef" in source:
                environment |= supplied[source["secretRef"]["name"]]
            else:
                environment |= maps[source["configMapRef"]["name"]]["data"]
        for entry in container["env"]:
            if secret := entry.get("valueFrom", {}).get("secretKeyRef"):
                environment[entry["name"]] = supplied[secret["name"]][secret["key"]]
            elif "value" in entry:
                local = f"@127.0.0.1:{database_port}/"
                environment[entry["name"]] = entry["value"].replace("@postgres-rw/", local)
        environment |= {"PGSSLMODE": "disable", **more}
        found[name] = Template(container["args"], environment, container["readinessProbe"])
    return found


def port_of(url):
    return sa.make_url(url).port
