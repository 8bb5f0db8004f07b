"""`POST /hooks/SECRET`."""

import os
import re
from typing import Annotated
from urllib.parse import parse_qsl

import msgspec
from litestar.exceptions import MethodNotAllowedException
from litestar.types import HTTPScope, Receive
from msgspec import Meta

from linger.gate.v1.gate_pb2 import HOOK_MODE_ENQUEUE_MESSAGE, Post
from linger_agent.limits import HOOK_SUBJECT
from linger_api import Client
from linger_api.gate import MAX_HOOK_BODY_BYTES
from linger_api.ids import new_id
from linger_gateway import bodies, schemas
from linger_runtime import fields

PREFIX = "/hooks/"
PATH = PREFIX + "{secret}"

_is_subject = re.compile(HOOK_SUBJECT).fullmatch


class PostQuery(msgspec.Struct):
    subject: Annotated[
        str, Meta(description="The event is about external/SUBJECT. Left out, the hook's id.")
    ] = ""


async def serve(client: Client, scope: HTTPScope, receive: Receive) -> schemas.Sent:
    if scope["method"] != "POST":
        raise MethodNotAllowedException(headers={"allow": "POST"})
    name = _subject_in(scope["query_string"]) if scope["query_string"] else ""
    body = await bodies.start_of(receive, MAX_HOOK_BODY_BYTES + 1)
    text = body.decode("utf-8-sig", "backslashreplace").replace("\0", r"\x00")
    secret = scope["path"].removeprefix(PREFIX).rstrip("/")
    hook = await client.gate.admit_post(
        Post(secret=secret, body_bytes=len(body), kept_bytes=len(msgspec.json.encode(text)))
    )

    headers = {key: value.decode("latin-1") for key, value in scope["headers"]}
    kind, data = "external.wake", {"hook_id": hook.hook_id}
    if hook.mode == HOOK_MODE_ENQUEUE_MESSAGE:
        origin = f"{headers.get(b'user-agent', '')[:200]} {headers.get(b'x-github-event', '')[:50]}"
        kind = "external.message"
        data["content_type"] = headers.get(b"content-type", "")[:200]
        data["body"], data["origin"] = text, origin.strip()
    delivery = headers.get(b"idempotency-key") or headers.get(b"x-github-delivery")
    sent = await client.mailbox.publish(
        kind,
        data,
        key=new_id("x", hook.hook_id, name, delivery) if delivery else os.urandom(12).hex(),
        to=hook.agent_id,
        subject=f"external/{name or hook.hook_id}",
    )
    return schemas.Sent(sent.uid)


def _subject_in(query_string: bytes) -> str:
    query = msgspec.convert(dict(parse_qsl(query_string.decode(errors="replace"))), PostQuery)
    name = query.subject.strip().removeprefix("external/")
    if name and not _is_subject(name):
        raise fields.faulty("subject", "may have up to 200 characters, and no spaces or controls.")
    return name
