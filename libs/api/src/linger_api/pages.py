"""Listings that come a page at a time."""

from collections.abc import Awaitable, Callable
from typing import Any


async def all_pages(fetch: Callable[[str], Awaitable[Any]], name: str) -> list[Any]:
    """`fetch` takes a cursor, and gives a page that holds its items under `name`."""
    items, cursor = [], ""
    while True:
        page = await fetch(cursor)
        items += getattr(page, name)
        if not (cursor := page.cursor):
            return items
