"""Compiling with numba. Its cache on disk only saves time, so a fault there stops nothing."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

_caches: list["_ForgivingCache"] = []


def jit(**options: object) -> Callable[[Function], Function]:
    """Return a decorator like `numba.njit(cache=True, **options)`."""

    def decorate(function: Function) -> Function:
        dispatcher = numba.njit(**options)(function)
        with suppress(RuntimeError):  # None of numba's folders can be written.
            dispatcher._cache = cache = _ForgivingCache(function)
            _caches.append(cache)
        return cast(Function, dispatcher)

    return decorate


def count_stored() -> int:
    """Return how many of the functions imported so far have up-to-date machine code on disk."""
    return sum(cache.has_code() for cache in _caches)


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A damaged pickle can raise anything."""

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:
            # Saving reads the index first, so it has to be emptied to be mended.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

    def has_code(self) -> bool:
        try:
            return bool(self._cache_file._load_index())
        except Exception:
            return False
