"""The mailbox: keeps everything that concerns a reader, in order, until it is fetched."""
