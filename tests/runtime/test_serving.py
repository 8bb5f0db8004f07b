import asyncio
import importlib
from contextlib import aclosing

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from harness.ports import free_port
from linger.mailbox.v1.mailbox_pb2 import CruiseRequest
from linger.mailbox.v1.mailbox_pb2_grpc import MailboxServiceStub
from linger_api import Reason, Refusal
from linger_launcher.services import SERVICES
from linger_runtime.settings import SetupError
from tests.support import certificates
from tests.support.platform import SERVICE_TOKEN
from tests.support.stories import refused, sqlite_only

pytestmark = sqlite_only

GRPC_SERVICES = [name for name in SERVICES if name != "gateway"]
AUTHORIZED = [("authorization", f"Bearer {SERVICE_TOKEN}")]


@pytest.mark.parametrize("name", GRPC_SERVICES)
async def test_every_call_but_health_needs_the_service_token(stopped, name):
    await stopped.start(name)
    protos = importlib.import_module(f"linger.{name}.v1.{name}_pb2")
    [service] = protos.DESCRIPTOR.services_by_name.values()
    paths = [f"/{service.full_name}/{method.name}" for method in service.methods]
    paths.append("/linger.status.v1.StatusService/GetStatus")
    paths.append("/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")

    async with grpc.aio.insecure_channel(stopped.addresses[name]) as channel:
        for path in paths:
            for metadata in ([], [("authorization", "Bearer wrong")]):
                with pytest.raises(grpc.aio.AioRpcError) as caught:
                    await channel.unary_unary(path)(b"", metadata=metadata)
                assert caught.value.code() == grpc.StatusCode.UNAUTHENTICATED
        health = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())

    assert health.status == health_pb2.HealthCheckResponse.SERVING


async def test_reflection_names_the_service(stopped):
    await stopped.start("mailbox")
    request = reflection_pb2.ServerReflectionRequest(list_services="")

    async with grpc.aio.insecure_channel(stopped.addresses["mailbox"]) as channel:
        stub = reflection_pb2_grpc.ServerReflectionStub(channel)
        [answer] = [a async for a in stub.ServerReflectionInfo([request], metadata=AUTHORIZED)]

    names = [service.name for service in answer.list_services_response.service]
    assert "linger.mailbox.v1.MailboxService" in names


async def test_a_refusal_of_a_whole_call_carries_its_reason(stopped):
    await stopped.start("mailbox")

    async with grpc.aio.insecure_channel(stopped.addresses["mailbox"]) as channel:
        request = CruiseRequest(mailbox_ids=["a"] * 1001)
        with pytest.raises(grpc.aio.AioRpcError) as caught:
            await MailboxServiceStub(channel).Cruise(request, metadata=AUTHORIZED)

    assert caught.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert Refusal.from_rpc_error(caught.value, "").reason == Reason.TOO_LARGE


async def test_a_stop_finishes_the_calls_under_way_and_ends_streams(stopped):
    await stopped.start("mailbox")
    mailbox = (await stopped.connect(retry_for_s=0)).mailbox
    mailbox_id = await mailbox.create_for_service("shop")

    async with aclosing(mailbox.watch_moves()) as moves:
        await anext(moves)
        with stopped.transaction("mailbox"):
            publishing = asyncio.create_task(mailbox.publish("custom.x", key="k", to=mailbox_id))
            await mailbox.get(mailbox_id)
            await mailbox.get(mailbox_id)
            stopping = asyncio.create_task(stopped.stop("mailbox"))
            assert [moved async for moved in moves] == []

    assert (await publishing).recipients == 1
    await stopping


async def test_the_client_outlasts_a_restart(stopped):
    creating = asyncio.create_task(stopped.client.mailbox.create_for_service("shop"))
    await asyncio.sleep(0)

    await stopped.start("mailbox")

    assert await creating == "service/shop"


async def test_the_client_gives_up_at_its_deadline(stopped):
    client = await stopped.connect(timeout_s=0.2)

    with refused(Reason.UNAVAILABLE, stopped.addresses["mailbox"]):
        await client.mailbox.read("a")


@pytest.mark.parametrize("name", ["mailbox", "gateway"])
async def test_a_port_is_never_shared(stopped, name):
    await stopped.start(name)

    with pytest.raises(SetupError, match="Cannot listen"):
        await stopped.start(name)


async def test_with_mutual_tls_only_a_caller_with_a_certificate_gets_in(stopped, tmp_path):
    ours, strangers = (certificates.issue(tmp_path / name) for name in ("ours", "strangers"))
    probe_port = free_port()
    await stopped.start("mailbox", tls_mutual=True, probe_port=probe_port, **ours)

    for settings in ({}, {"tls_ca": ours["tls_ca"]}, strangers | {"tls_ca": ours["tls_ca"]}):
        with refused(Reason.UNAVAILABLE):
            await (await stopped.connect(retry_for_s=0, **settings)).mailbox.create_for_service("a")

    assert await (await stopped.connect(**ours)).mailbox.create_for_service("a") == "service/a"
    plain = await stopped.connect(mailbox_address=f"127.0.0.1:{probe_port}")
    assert await plain.not_ready("mailbox") == []
    with refused(Reason.INTERNAL):  # That port serves nothing else.
        await plain.mailbox.read("service/a")


async def test_two_service_tokens_work_during_a_rotation(stopped):
    await stopped.start("mailbox", other_service_token="next")

    for token in (SERVICE_TOKEN, "next"):
        assert await (await stopped.connect(service_token=token)).mailbox.create_for_service("a")
    with refused(Reason.SERVICE_TOKEN_INVALID):
        await (await stopped.connect(service_token="third")).mailbox.create_for_service("a")


async def test_a_replica_that_nobody_could_talk_to_is_never_ready(stopped, tmp_path):
    ours, strangers = (certificates.issue(tmp_path / name) for name in ("ours", "strangers"))
    with pytest.raises(SetupError, match="does not pass"):
        await stopped.start("mailbox", **strangers | {"tls_ca": ours["tls_ca"]})

    for name in ("mailbox", "gate"):
        await stopped.start(name)
    await stopped.start("gateway", service_token="wrong")

    assert (await stopped.http.get("/readyz")).status_code == 503
