"""A span for each request. It names the route and never the path, which may hold a secret."""

from litestar.types import ASGIApp, Message, Receive, Scope, Send
from opentelemetry.trace import SpanKind, StatusCode

from linger_runtime import tracing

_PROBES = ("/healthz", "/readyz")
_METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE")


def traced(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"] in _PROBES:
            await app(scope, receive, send)
            return
        method = str(scope.get("method")) if scope.get("method") in _METHODS else "_OTHER"
        # Callers are strangers, so their own traceparent does not get to choose what is sampled.
        with tracing.span_from(None, method, SpanKind.SERVER) as span:

            async def noting(message: Message) -> None:
                if message["type"] == "http.response.start":
                    route = scope.get("path_template", "")
                    span.update_name(f"{method} {route}".strip())
                    span.set_attribute("http.request.method", method)
                    span.set_attribute("http.route", route)
                    span.set_attribute("http.response.status_code", message["status"])
                    if message["status"] >= 500:
                        span.set_status(StatusCode.ERROR)
                await send(message)

            await app(scope, receive, noting)

    return serve
