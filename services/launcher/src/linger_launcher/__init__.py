"""The `linger-server` command: the only code that imports several services."""
