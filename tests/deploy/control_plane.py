"""A real kube-apiserver with etcd, on loopback. Nothing schedules or runs what it stores."""

import secrets
import subprocess
import time
from contextlib import ExitStack, contextmanager

from harness.ports import free_port
from tests.deploy.manifests import TOOLS, run


@contextmanager
def running(folder):
    """Gives a function that runs kubectl."""
    etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port, token, key = free_port(), secrets.token_hex(), folder / "accounts.key"
    run("openssl", "genrsa", "-out", key, "2048")
    (folder / "tokens.csv").write_text(f"{token},admin,1,system:masters\n")
    programs = {
        "etcd": {
            "data-dir": folder / "etcd",
            "listen-client-urls": etcd,
            "advertise-client-urls": etcd,
            "listen-peer-urls": peer,
        },
        "kube-apiserver": {
            "etcd-servers": etcd,
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "cert-dir": folder,
            "token-auth-file": folder / "tokens.csv",
            "authorization-mode": "RBAC",
            "service-account-issuer": "linger-tests",
            "service-account-key-file": key,
            "service-account-signing-key-file": key,
            "service-cluster-ip-range": "10.0.0.0/24",
        },
    }

    def kubectl(*words, given=None):
        access = [f"--server=https://127.0.0.1:{port}", f"--token={token}"]
        return subprocess.run(
            [TOOLS / "kubectl", *access, f"--certificate-authority={folder}/apiserver.crt", *words],
            input=given,
            env={"HOME": str(folder)},
            capture_output=True,
            text=True,
            check=False,
        )

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))
        for name, options in programs.items():
            command = [TOOLS / name, *(f"--{option}={value}" for option, value in options.items())]
            process = stack.enter_context(subprocess.Popen(command, env={}, stdout=log, stderr=log))
            stack.callback(process.kill)
        while kubectl("get", "--raw=/readyz").returncode:
            assert process.poll() is None, (folder / "log").read_text()[-3000:]
            time.sleep(0.5)
        yield kubectl
