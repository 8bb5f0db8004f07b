"""The request that every typed route gets."""

import codecs
from typing import Any

import msgspec
from litestar import Request
from litestar.datastructures import State, UploadFile
from litestar.enums import RequestEncodingType

from linger_api import Client
from linger_api.ids import new_id
from linger_gateway.callers import Caller
from linger_runtime.fields import invalid


class Call(Request[Caller, None, State]):
    @property
    def linger(self) -> Client:
        client: Client = self.app.state.client
        return client

    @property
    def public_url(self) -> str:
        return str(self.app.state.settings.public_url)

    @property
    def idempotency_key(self) -> str | None:
        return self.headers.get("idempotency-key")

    def new_id(self, prefix: str) -> str:
        """For what this call makes. Derived from its key, it leaves us nothing to remember."""
        key = self.idempotency_key
        return new_id(prefix, self.user.id, self.scope["path"], key) if key else new_id(prefix)

    async def json(self) -> Any:
        """Whatever the content type, since `curl -d` calls everything a form."""
        try:
            return msgspec.json.decode((await self.body()).removeprefix(codecs.BOM_UTF8))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise invalid(f"The body is not valid JSON in UTF-8. {error}.") from None


class FormOrJson(Call):
    """Reads a multipart form as {"files": [{"name", "content"}], ...} with its other fields."""

    async def json(self) -> Any:
        if self.content_type[0] != RequestEncodingType.MULTI_PART:
            return await super().json()
        body: dict[str, Any] = {"files": []}
        for name, value in (await self.form()).multi_items():
            if isinstance(value, UploadFile):
                body["files"].append({"name": value.filename, "content": await value.read()})
            else:
                body[name] = value or ""
        return body
