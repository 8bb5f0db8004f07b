"""Every Prometheus metric. No label names an agent, an owner or anything else that is unbounded."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from linger_runtime.settings import SetupError

disable_created_metrics()  # type: ignore[no-untyped-call]

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10)

POLLS = Counter("linger_polls", "Polls answered.", ["outcome"])
PARKED_POLLS = Gauge("linger_parked_polls", "Polls that are waiting for mail.")
DELIVERY = Histogram(
    "linger_delivery_seconds",
    "From publishing a page's oldest event to answering a poll with it.",
    ["poll"],
    buckets=(*_SECONDS, 60, 300, 900, 1800, 3600, 14_400, 86_400),
)
REFUSALS = Counter("linger_refusals", "Refusals given to callers.", ["reason"])
BATCH_SIZE = Histogram(
    "linger_batch_size", "Items in a batch sent.", ["batch"], buckets=(1, 3, 10, 30, 100, 300, 1000)
)
RPC = Histogram("linger_rpc_seconds", "Time to answer a call.", ["method"], buckets=_SECONDS)
CERTIFICATE_EXPIRY = Gauge("linger_certificate_expiry_seconds", "As a Unix time.", ["port"])
CHORE_HEALTHY = Gauge("linger_chore_healthy", "0 while it is failing or stuck.", ["chore"])

# What a service reads from its database. The label keeps each out of the services that lack it.
FIGURES = {
    name: Gauge(f"linger_{name}", meaning, ["database"])
    for name, meaning in {
        "outbox_age_seconds": "The age of the oldest message that has yet to be sent.",
        "outbox_parked": "Messages that were refused for good.",
        "sweeper_lag_seconds": "How long the most overdue watch has been waiting to be judged.",
        "witness_lag_seconds": "The time since a gateway last vouched that polls are served.",
        "retention_lag_seconds": "How long the oldest event has been kept past its time.",
    }.items()
}


def serve(host: str, port: int) -> None:
    """From a thread of its own, for as long as the process lives."""
    try:
        start_http_server(port, host)
    except OSError as error:
        raise SetupError(f"Cannot serve metrics on port {port}: {error.strerror}.") from None
