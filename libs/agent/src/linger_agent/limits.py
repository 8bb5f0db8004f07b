"""Limits that the command and the platform both hold to."""

MAX_BUSY_S = 4 * 3600
MAX_INTERVAL_S = 30 * 86_400
MAX_DELIVERY_BYTES = 10 * 2**20

# The NAME of a hook's subject, external/NAME.
HOOK_SUBJECT = r"[^\s\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,200}"
