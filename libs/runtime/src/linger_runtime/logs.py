"""Structured logs on standard error: JSON lines, or plain text on a terminal."""

import logging
import sys

import structlog
from opentelemetry import trace
from structlog.typing import Processor


def configure(service: str, level: str) -> None:
    """Send our own records and those of libraries through one formatter."""
    # Neither renderer shows a traceback's local variables, which may be secrets.
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    formatter = structlog.stdlib.ProcessorFormatter(
        processors=[
            structlog.stdlib.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            lambda _, __, record: {**record, "service": service, **_trace_ids()},
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.format_exc_info,
            renderer,
        ]
    )
    handler = logging.StreamHandler()
    handler.setFormatter(formatter)
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    structlog.configure(
        processors=[structlog.stdlib.ProcessorFormatter.wrap_for_formatter],
        logger_factory=lambda: logging.getLogger("linger"),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    logging.getLogger("linger").setLevel(level.upper())


def _trace_ids() -> dict[str, str]:
    ids = trace.get_current_span().get_span_context()
    if not ids.is_valid:
        return {}
    return {"trace_id": f"{ids.trace_id:032x}", "span_id": f"{ids.span_id:016x}"}
