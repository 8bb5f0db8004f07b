"""The style sheet, the script and the icon."""

import hashlib
from pathlib import Path

from litestar import Response
from litestar.datastructures import CacheControlHeader
from litestar.params import FromPath

from linger_gateway.routing import Routes
from linger_runtime.fields import not_found

ROUTES = Routes()

_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    path.name: (path.read_bytes(), _TYPES[path.suffix])
    for path in sorted(Path(__file__).with_name("static").iterdir())
    if path.suffix in _TYPES
}
# In their URLs, so that a browser fetches them anew after an upgrade.
VERSION = hashlib.sha256(b"".join(content for content, _ in _FILES.values())).hexdigest()[:8]


@ROUTES.get("/static/{name:str}", cache_control=CacheControlHeader(max_age=3600))
async def asset(name: FromPath[str]) -> Response[bytes]:
    if name not in _FILES:
        raise not_found("file", name)
    return Response(_FILES[name][0], media_type=_FILES[name][1])
