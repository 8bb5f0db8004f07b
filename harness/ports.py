"""Free ports on loopback."""

import itertools
import os
import random
import socket
from contextlib import ExitStack, suppress

# Below the ports that the system hands to outgoing connections, so that one stays free while its
# server restarts. Each test worker has a range of its own.
_RANGE = 2500
_first = 10_000 + _RANGE * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw7")[2:]) % 8)
_offsets = itertools.count(random.randrange(_RANGE))


def free_port(in_a_row: int = 1) -> int:
    """The first of so many consecutive ports."""
    while True:
        ports = [_first + next(_offsets) % _RANGE for _ in range(in_a_row)]
        with suppress(OSError), ExitStack() as probes:
            for port in ports:
                probes.enter_context(socket.create_server(("127.0.0.1", port)))
            if ports[-1] >= ports[0]:
                return ports[0]
