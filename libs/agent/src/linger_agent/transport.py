"""One request to the gateway, ending in its JSON or in a Failure."""

import json
import threading
import time
import urllib.request
from collections.abc import Mapping
from http.client import BadStatusLine, HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib.parse import quote, urlsplit

from linger_agent import __version__, environment
from linger_agent.exits import Exit, Failure, exit_for_status

_MAX_ANSWER_BYTES = 256 * 2**20


class Answered(Failure):
    """The server, or a proxy before it, answered with an error."""

    retry_after_s: float = 0
    facts: Mapping[str, str] = {}


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    return host in ("localhost", "::1") or (host[:4] == "127." and host.replace(".", "").isdigit())


class Call(NamedTuple):
    method: str
    path: str
    body: object = None
    wait_s: float = 0  # How much longer than usual it may take.
    key: str | None = None


def request(url: str, token: str, call: Call) -> dict[str, Any]:
    response, content = _send(url, token, call)
    answer = _decode(content)
    if not isinstance(answer, dict):
        raise not_linger(url, f"HTTP {response.status}")
    return answer


def download(url: str, token: str, call: Call) -> bytes:
    return _send(url, token, call)[1]


def _send(url: str, token: str, call: Call) -> tuple[HTTPResponse, bytes]:
    headers = {"Authorization": f"Bearer {token}", "User-Agent": f"linger/{__version__}"}
    data = None
    if call.body is not None:
        data = json.dumps(call.body, ensure_ascii=False).encode(errors="backslashreplace")
        headers["Content-Type"] = "application/json"
    if call.key:
        headers["Idempotency-Key"] = quote(call.key, errors="backslashreplace")
    prepared = urllib.request.Request(url + call.path, data, headers, method=call.method)
    response, content = _exchange(prepared, url, call.wait_s + environment.request_timeout_s())
    if response.status >= 300:
        raise _failure(url, response, _decode(content))
    return response, content


def _decode(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def not_linger(url: str, what: str) -> Answered:
    detail = f"{url} answered with {what}, which is not how Linger answers. Check the address, "
    return Answered(Exit.TRY_LATER, "BAD_ANSWER", detail + "or try again later.")


def _exchange(
    prepared: urllib.request.Request, url: str, timeout_s: float
) -> tuple[HTTPResponse, bytes]:
    """In a thread, since a socket's timeout covers neither DNS nor a server that trickles."""
    outcome: list[tuple[HTTPResponse, bytes] | Exception] = []

    def work() -> None:
        try:
            with _opener(url).open(prepared) as response:
                outcome.append((response, response.read(_MAX_ANSWER_BYTES)))
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    thread.join(timeout_s)
    result = outcome[0] if outcome else TimeoutError(f"no answer within {timeout_s:.0f} s")
    if isinstance(result, OSError | HTTPException):
        cause = getattr(result, "reason", result)
        if type(result) is BadStatusLine or "WRONG_VERSION_NUMBER" in str(cause):
            raise not_linger(url, f"something other than {urlsplit(url).scheme.upper()}")
        raise Failure(
            Exit.TRY_LATER, "UNREACHABLE", f"Cannot reach {url}: {cause}. Try again later."
        )
    if isinstance(result, Exception):
        raise result
    return result


def _opener(url: str) -> urllib.request.OpenerDirector:
    """One that follows no redirect, since that could carry the token to another host."""
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.UnknownHandler())
    proxies = {} if is_loopback(url) else urllib.request.getproxies()
    if proxies:
        opener.add_handler(urllib.request.ProxyHandler(proxies))
    if proxies or url.startswith("https:"):  # Loading certificates is slow.
        opener.add_handler(urllib.request.HTTPSHandler())
    return opener


def _failure(url: str, response: HTTPResponse, answer: Any) -> Answered:
    status = response.status
    if isinstance(answer, dict) and "reason" in answer and "detail" in answer:
        failure = Answered(exit_for_status(status), str(answer["reason"]), str(answer["detail"]))
        failure.facts = answer.get("facts", {})
    elif status == 401:
        detail = f"{url} refused the token. An agent's owner, or the operator, can reissue it."
        failure = Answered(Exit.SIGNED_OUT, "TOKEN_INVALID", detail)
    elif status == 429:
        failure = Answered(Exit.TRY_LATER, "RATE_LIMITED", f"{url} asks for fewer requests.")
    elif location := response.getheader("Location"):
        failure = not_linger(url, f"a redirect to {location[:200]}")
    else:
        failure = not_linger(url, f"HTTP {status}")
    failure.retry_after_s = _retry_after_s(response.getheader("Retry-After", ""))
    return failure


def _retry_after_s(header: str) -> float:
    from email.utils import parsedate_to_datetime

    try:
        if header.strip().isdecimal():
            return float(header)
        return parsedate_to_datetime(header).timestamp() - time.time()
    except (ValueError, OverflowError):
        return 0
