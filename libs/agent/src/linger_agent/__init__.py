"""The `linger` command: an agent's or an owner's side of the mailbox."""

__version__ = "0.1.0"
