"""A name server on loopback, which stands in for a cluster's headless Services."""

import socket
import socketserver
import struct
import threading
import time
from collections.abc import Callable
from typing import Any

_A_RECORD = 1


class NameServer(socketserver.UDPServer):
    def __init__(self, look_up: Callable[[str], list[str]], cache_s: float) -> None:
        """`look_up` gives the addresses for a name's first label."""
        super().__init__(("127.0.0.1", 0), socketserver.BaseRequestHandler)
        self._look_up = look_up
        self._cache_s = cache_s
        self._cache: dict[str, tuple[float, list[str]]] = {}
        self.authority = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, request: Any, client_address: Any) -> None:
        query, connection = request
        name_end = query.index(0, 12)
        [kind] = struct.unpack_from("!H", query, name_end + 1)
        label = query[13 : 13 + query[12]].decode().lower()
        if self._cache.get(label, (0, []))[0] <= time.monotonic():
            self._cache[label] = (time.monotonic() + self._cache_s, self._look_up(label))
        addresses = self._cache[label][1] if kind == _A_RECORD else []
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(addresses), 0, 0)
        record = struct.pack("!3HIH", 0xC00C, _A_RECORD, 1, 0, 4)  # It points at the question.
        answers = b"".join(record + socket.inet_aton(address) for address in addresses)
        connection.sendto(header + query[12 : name_end + 5] + answers, client_address)
