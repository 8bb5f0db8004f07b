"""A request from a browser: its session, its language and its form."""

import hashlib
import hmac
import secrets
from functools import cached_property
from http import HTTPStatus
from typing import Any, cast
from urllib.parse import parse_qsl, urlsplit

from litestar import MediaType, Response
from litestar.connection import ASGIConnection
from litestar.datastructures import Cookie

from linger.gate.v1.gate_pb2 import QUOTA_WRITE, Attempt
from linger_gateway.callers import Caller
from linger_gateway.console import languages
from linger_gateway.requests import Call
from linger_runtime.refusals import Reason, Refusal


class Visit(Call):
    mistake: Refusal | None = None

    @cached_property
    def secret(self) -> str:
        """The session's. Before sign-in it is a random one, which only ties forms to a browser."""
        return self.cookies.get(self._cookie_name("session")) or secrets.token_urlsafe()

    @property
    def csrf_token(self) -> str:
        return hashlib.sha256(f"form {self.secret}".encode()).hexdigest()

    @property
    def typed(self) -> dict[str, str]:
        """What the form held."""
        return cast("dict[str, str]", self.state.get("typed", {}))

    @property
    def idempotency_key(self) -> str | None:
        return self.typed.get("key")

    @cached_property
    def language(self) -> str:
        chosen = self.query_params.get("lang") or self.cookies.get(self._cookie_name("language"))
        return languages.choose(chosen or self.headers.get("accept-language", ""))

    async def has_session(self) -> bool:
        found = await self.linger.gate.attempt(Attempt(token=self.secret, is_session=True))
        return bool(found.account_id)

    def was_refused_at(self, path: str) -> bool:
        return self.mistake is not None and self.scope["path"] == f"/console{path}"

    def field(self, name: str) -> str:
        return self.typed.get(name, "")

    def url_of(self, path: str) -> str:
        """With no host, so it works however the gateway is reached, but with a proxy's prefix."""
        return f"{urlsplit(self.public_url).path}/console{path}"

    def redirect(self, path: str) -> Response[str]:
        headers = {"location": self.url_of(path)}
        return Response(
            "", status_code=HTTPStatus.SEE_OTHER, headers=headers, media_type=MediaType.TEXT
        )

    def cookie(self, name: str, value: str, days: int | None = None) -> Cookie:
        return Cookie(
            self._cookie_name(name),
            value=value,
            max_age=days and days * 86_400,
            httponly=True,
            samesite="lax",
            secure=self._is_https,
        )

    def new_cookies(self) -> list[Cookie]:
        cookies = []
        if not self.cookies.get(self._cookie_name("session")):
            cookies.append(self.cookie("session", self.secret))
        if "lang" in self.query_params:
            cookies.append(self.cookie("language", self.language, days=365))
        return cookies

    @property
    def _is_https(self) -> bool:
        return self.public_url.startswith("https:")

    def _cookie_name(self, name: str) -> str:
        # Browsers let no other host, not even a sibling, set a cookie with this prefix.
        return f"{'__Host-' * self._is_https}linger_{name}"


async def forms_are_ours(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
    if connection.scope.get("method") != "POST":
        return
    visit = Visit(connection.scope, connection.receive)
    pairs = parse_qsl((await visit.body()).decode(errors="replace"))
    typed = visit.state["typed"] = {name: value.replace("\r\n", "\n") for name, value in pairs}
    is_ours = hmac.compare_digest(typed.get("csrf", "").encode(), visit.csrf_token.encode())
    if not is_ours or visit.headers.get("sec-fetch-site") in ("cross-site", "same-site"):
        raise Refusal(Reason.FORBIDDEN, "The form is not from this session.", form="stale")


async def signed_in(connection: ASGIConnection[Any, Any, Any, Any], _: object) -> None:
    visit = Visit(connection.scope)
    attempt = Attempt(token=visit.secret, quota=QUOTA_WRITE, is_session=True)
    found = await visit.app.state.door.admit(attempt, is_heartbeat=False)
    visit.scope["user"] = Caller(found.account_id, "", found.token_life)
