"""OpenTelemetry traces. A trace starts with a request, never with a chore."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from opentelemetry import context, trace
from opentelemetry.trace import Span, SpanKind
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from linger_agent import __version__

_tracer = trace.get_tracer("linger", __version__)
_w3c = TraceContextTextMapPropagator()


def is_wanted() -> bool:
    """By the standard settings, of which an endpoint is required."""
    endpoint = _otlp_setting("ENDPOINT")
    return bool(endpoint) and os.environ.get("OTEL_TRACES_EXPORTER") != "none"


@contextmanager
def exporting(service: str) -> Iterator[None]:
    if not is_wanted():
        yield
        return
    from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc
    from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http
    from opentelemetry.sdk.resources import OTELResourceDetector, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    ours = Resource.create({"service.name": f"linger-{service}", "service.version": __version__})
    provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
    module = over_grpc if _otlp_setting("PROTOCOL") == "grpc" else over_http
    provider.add_span_processor(BatchSpanProcessor(module.OTLPSpanExporter()))
    trace.set_tracer_provider(provider)
    try:
        yield
    finally:
        provider.shutdown()


def current() -> Span | None:
    """The span of the request that is being served, if it is traced."""
    span = trace.get_current_span()
    return span if span.is_recording() else None


def traceparent() -> str | None:
    carrier: dict[str, str] = {}
    _w3c.inject(carrier)
    return carrier.get("traceparent")


@contextmanager
def span_from(parent: str | None, name: str, kind: SpanKind) -> Iterator[Span]:
    """Under a W3C traceparent, or as a new trace if there is none."""
    above = _w3c.extract({"traceparent": parent or ""}, context.Context())
    with _span(name, above, kind) as span:
        yield span


@contextmanager
def batch(name: str, size: int, callers: Sequence[Span]) -> Iterator[None]:
    """A span has one parent, so the batch continues its first caller's trace. Others link to it."""
    if not callers:
        yield
        return
    with _span(name, trace.set_span_in_context(callers[0]), SpanKind.CLIENT) as span:
        span.set_attribute("linger.batch.size", size)
        for caller in callers[1:]:
            span.add_link(caller.get_span_context())
            if caller.is_recording():
                caller.add_link(span.get_span_context())
        yield


@contextmanager
def _span(name: str, above: context.Context, kind: SpanKind) -> Iterator[Span]:
    # An exception's text may quote what a user sent, so only its reason is noted.
    with _tracer.start_as_current_span(
        name, above, kind, record_exception=False, set_status_on_exception=False
    ) as span:
        try:
            yield span
        except Exception as error:
            reason = str(getattr(error, "reason", type(error).__name__))
            span.set_status(trace.StatusCode.ERROR, reason)
            raise


def _otlp_setting(name: str) -> str | None:
    own, shared = f"OTEL_EXPORTER_OTLP_TRACES_{name}", f"OTEL_EXPORTER_OTLP_{name}"
    return os.environ.get(own) or os.environ.get(shared)
