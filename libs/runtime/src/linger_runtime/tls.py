"""gRPC channels and ports, with TLS if the settings name a certificate authority."""

import ssl
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import grpc

from linger_runtime import metrics
from linger_runtime.settings import Settings, SetupError


def channel(
    address: str, settings: Settings, options: Sequence[tuple[str, Any]]
) -> grpc.aio.Channel:
    if settings.tls_ca is None:
        return grpc.aio.insecure_channel(address, options)
    files = map(_read, (settings.tls_ca, settings.tls_key, settings.tls_cert))
    return grpc.aio.secure_channel(address, grpc.ssl_channel_credentials(*files), options)


def listen(server: grpc.aio.Server, address: str, settings: Settings | None) -> None:
    """With no settings, the port is plain."""
    try:
        if settings is None or settings.tls_ca is None:
            server.add_insecure_port(address)
        else:
            server.add_secure_port(address, _server_credentials(settings))
    except RuntimeError:
        raise SetupError(f"Cannot listen on {address}. Is the port in use?") from None


def _server_credentials(settings: Settings) -> grpc.ServerCredentials:
    key, cert = _read(settings.tls_key), _read(settings.tls_cert)
    if not (key and cert):
        raise SetupError("With LINGER_TLS_CA, a service needs LINGER_TLS_CERT and LINGER_TLS_KEY.")
    metrics.CERTIFICATE_EXPIRY.labels("grpc").set(_verified_until(settings))
    authority = _read(settings.tls_ca) if settings.tls_mutual else None
    return grpc.ssl_server_credentials([(key, cert)], authority, settings.tls_mutual)


def _verified_until(settings: Settings) -> float:
    """A handshake with itself. Probes use no TLS, so a bad certificate would pass for ready."""
    there, back = ssl.MemoryBIO(), ssl.MemoryBIO()
    try:
        caller = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        caller.check_hostname = False
        caller.load_verify_locations(settings.tls_ca)
        own = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        own.load_cert_chain(str(settings.tls_cert), settings.tls_key)
        ends = [caller.wrap_bio(back, there), own.wrap_bio(there, back, server_side=True)]
        for end in ends * 3:
            with suppress(ssl.SSLWantReadError):
                end.do_handshake()
    except OSError as error:
        raise SetupError(f"LINGER_TLS_CERT does not pass for LINGER_TLS_CA: {error}") from None
    certificate: Any = ends[0].getpeercert()
    return ssl.cert_time_to_seconds(certificate["notAfter"])


def _read(path: Path | None) -> bytes | None:
    try:
        return path.read_bytes() if path else None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
