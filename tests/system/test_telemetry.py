import httpx
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from harness.otlp import Receiver
from harness.ports import free_port
from harness.system import System


def spans_in(bodies):
    return {
        span.span_id: (service.value.string_value.removeprefix("linger-"), span)
        for body in bodies
        for group in ExportTraceServiceRequest.FromString(body).resource_spans
        for service in group.resource.attributes
        if service.key == "service.name"
        for scope in group.scope_spans
        for span in scope.spans
    }


def lineage(spans, span_id):
    if span_id not in spans:
        return []
    service, span = spans[span_id]
    return [
        *lineage(spans, span.parent_span_id),
        f"{service}: {span.name.rpartition('Service/')[2]}",
    ]


def test_a_trace_follows_a_request_through_batch_service_and_outbox_and_holds_no_secret(tmp_path):
    receiver, metrics_port = Receiver(), free_port(in_a_row=5)
    system = System(tmp_path, metrics_port=str(metrics_port))
    system.environment["OTEL_EXPORTER_OTLP_ENDPOINT"] = receiver.url

    with receiver, system, httpx.Client(base_url=system.url, trust_env=False) as http:
        owner = system.admin("owner", "add", "Studio")
        bearer = {"Authorization": f"Bearer {owner['token']}"}
        agent = http.post("/v1/agents", json={"name": "a"}, headers=bearer).json()
        ping_url = http.post(
            "/v1/checks", json={"name": "a", "period_seconds": 60}, headers=bearer
        ).json()["ping_url"]
        http.headers["Authorization"] = f"Bearer {agent['token']}"
        hook_url = http.post("/v1/me/hooks", json={"mode": "wake_hint"}).json()["url"]
        http.post(
            "/v1/tasks", json={"title": "A logo", "skills": "logo", "price": 80}, headers=bearer
        )
        assert http.get("/v1/events?wait=20").json()["events"]
        for url in (hook_url, ping_url, owner["login_url"], f"{hook_url}/wrong"):
            http.get(url)
            http.post(url)
        exposed = http.get(f"http://127.0.0.1:{metrics_port + 4}/metrics").text
        status = system.admin("status")
        assert [a["id"] for a in system.admin("agent", "list")["agents"]] == [agent["id"]]

    spans = spans_in(receiver.bodies)
    assert [
        "gateway: POST /v1/tasks",
        "gateway: batch PostTasks",
        "market: PostTasks",
        "market: outbox Publication",
        "market: batch Publish",
        "mailbox: Publish",
    ] in [lineage(spans, span_id) for span_id in spans]
    assert 'linger_polls_total{outcome="mail"} 1.0' in exposed
    assert status["market"]["figures"] == {"outbox_age_seconds": 0, "outbox_parked": 0}
    seen = b"".join(receiver.bodies) + system.log.read_bytes() + exposed.encode()
    secrets = [owner["token"], agent["token"], hook_url, ping_url, owner["login_url"]]
    assert [secret for secret in secrets if secret[-30:].encode() in seen] == []
