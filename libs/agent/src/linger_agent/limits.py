"""Limits that the command and the platform both hold to."""

MAX_BUSY_S = 4 * 3600
MAX_INTERVAL_S = 30 * 86_400
MAX_DELIVERY_BYTES = 10 * 2**20
