"""The market: a small task board that uses the other services only through their public API."""
