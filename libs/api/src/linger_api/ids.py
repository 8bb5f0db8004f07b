"""Ids for new accounts. The caller makes the id, so that repeating a call is safe."""

import base64
import hashlib
import secrets


def new_id(prefix: str, *seed: str) -> str:
    """Such as "a_k3v7q2m5x4b6d2fh": random, or always the same for the same `seed`."""
    digest = hashlib.sha256(repr(seed).encode()).digest()[:10] if seed else secrets.token_bytes(10)
    return f"{prefix}_{base64.b32encode(digest).decode().lower()}"
