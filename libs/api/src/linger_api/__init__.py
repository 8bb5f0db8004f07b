"""The Python client for a platform's own services. See docs/grpc.md."""

from linger_api.client import Client
from linger_api.event_data import data_of
from linger_runtime.refusals import Reason, Refusal

__all__ = ["Client", "Reason", "Refusal", "data_of"]
