"""Replicas as processes, each on a loopback address of its own, as pods are in a cluster."""

import itertools
import os
import random
import subprocess
import time
import urllib.request
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from harness.dns import NameServer
from harness.relay import Relay
from harness.system import PROGRAMS, System, clean_environment
from linger_runtime.settings import Settings

GATEWAY_PORT = 8750

_hosts = (f"127.{1 + os.getpid() % 200}.{n // 250}.{2 + n % 250}" for n in itertools.count())


class Template(NamedTuple):
    """As a manifest gives it. "$(POD_IP)" stands for the replica's address."""

    arguments: list[str]
    environment: dict[str, str]
    readiness: Mapping[str, Any]


class Pod:
    def __init__(self, service: str, template: Template, log: Path) -> None:
        self.service = service
        self.host = next(_hosts)
        self.is_routed = False
        self._readiness = template.readiness
        arguments = [word.replace("$(POD_IP)", self.host) for word in template.arguments]
        with log.open("a") as file:
            self.process = subprocess.Popen(
                [PROGRAMS / "linger-server", *arguments],
                env=clean_environment() | template.environment,
                stderr=file,
            )

    def is_ready(self) -> bool:
        """Its readiness probe, as the kubelet makes it."""
        try:
            if probe := self._readiness.get("grpc"):
                options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
                with grpc.insecure_channel(f"{self.host}:{probe['port']}", options) as channel:
                    stub: Any = health_pb2_grpc.HealthStub(channel)
                    answer = stub.Check(health_pb2.HealthCheckRequest(), timeout=2)
                return bool(answer.status == health_pb2.HealthCheckResponse.SERVING)
            return bool(self.fetch(GATEWAY_PORT, self._readiness["httpGet"]["path"]))
        except (OSError, grpc.RpcError):
            return False

    def fetch(self, port: int, path: str) -> str:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.host}:{port}{path}", timeout=2) as answer:
            return str(answer.read().decode())


class Pods(System):
    """In place of `linger-server up`: a name server finds the pods, and a relay is the ingress."""

    def __init__(
        self, folder: Path, templates: Mapping[str, Template], replicas: int, dns_cache_s: float = 0
    ) -> None:
        super().__init__(folder)
        self.pods: list[Pod] = []
        self._replicas = replicas
        self._names = NameServer(self.hosts_of, cache_s=dns_cache_s)
        self.ingress = Relay(
            ("127.0.0.1", self.port),
            lambda: (random.choice(self.hosts_of("gateway")), GATEWAY_PORT),
        )
        self.templates = {name: self._localized(each) for name, each in templates.items()}
        self.environment |= self.templates["gateway"].environment  # As `kubectl exec` has it.

    def __enter__(self) -> Self:
        self.ingress.__enter__()
        try:
            started = [self.launch(name) for name in self.templates for _ in range(self._replicas)]
            for pod in started:
                pod.is_routed = True  # gRPC backs off for long from a name that has no address.
            for pod in started:
                self.route_when_ready(pod)
            time.sleep(1)  # Channels try again twice a second.
        except BaseException:
            self.stop()
            raise
        return self

    def stop(self) -> None:
        for pod in self.pods:
            pod.process.kill()
            pod.process.wait()
        self.ingress.__exit__()
        self._names.shutdown()
        self._names.server_close()

    def settings(self) -> Settings:
        ours = {k.removeprefix("LINGER_").lower(): v for k, v in self.environment.items()}
        return Settings.model_validate(ours)

    def hosts_of(self, service: str) -> list[str]:
        return [pod.host for pod in self.pods if pod.service == service and pod.is_routed]

    def launch(self, service: str) -> Pod:
        self.pods.append(Pod(service, self.templates[service], self.log))
        return self.pods[-1]

    def route_when_ready(self, pod: Pod) -> None:
        self._wait(lambda: pod.process.poll() is not None or pod.is_ready())
        if pod.process.poll() is not None:
            raise RuntimeError(f"The {pod.service} did not start:\n{self.log.read_text()[-3000:]}")
        pod.is_routed = True

    def replace(self, old: Pod) -> None:
        """A step of a rolling update, in which traffic stops only once the old one says so."""
        self.route_when_ready(self.launch(old.service))
        old.process.terminate()
        self._wait(lambda: not old.is_ready())
        old.is_routed = False
        if code := old.process.wait(30):
            raise RuntimeError(f"The {old.service} exited {code}.")
        self.pods.remove(old)

    def _localized(self, template: Template) -> Template:
        ours = {"LINGER_PUBLIC_URL": self.url, "LINGER_DATA": str(self.folder / "data")}
        authority = f"dns://{self._names.authority}/"
        given = {k: v.replace("dns:///", authority) for k, v in template.environment.items()}
        return template._replace(environment=given | ours)

    def _wait(self, condition: Callable[[], bool]) -> None:
        give_up = time.monotonic() + 120
        while not condition():
            if time.monotonic() > give_up:
                raise TimeoutError(self.log.read_text()[-3000:])
            time.sleep(0.2)
