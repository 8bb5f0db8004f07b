"""Declares routes, and leaves each function as it is, so that the console can call it too."""

from collections.abc import Callable
from typing import Any, TypeVar

import litestar
from litestar.handlers import HTTPRouteHandler

Function = TypeVar("Function", bound=Callable[..., Any])


class Routes(list[HTTPRouteHandler]):
    """Its decorators take what Litestar's do."""

    def get(self, path: str | list[str], **options: Any) -> Callable[[Function], Function]:
        return self.add(litestar.get(path, **options))

    def post(self, path: str, **options: Any) -> Callable[[Function], Function]:
        return self.add(litestar.post(path, **options))

    def put(self, path: str, **options: Any) -> Callable[[Function], Function]:
        return self.add(litestar.put(path, **options))

    def delete(self, path: str, **options: Any) -> Callable[[Function], Function]:
        return self.add(litestar.delete(path, **options))

    def add(self, handler: HTTPRouteHandler) -> Callable[[Function], Function]:
        def declare(function: Function) -> Function:
            self.append(handler(function))
            return function

        return declare
