"""The owner's console: pages rendered on the server, from the same functions as the HTTP API."""
