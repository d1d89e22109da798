"""Ahead-of-time compilation with JAX, timed, so that compiling is never counted as training."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import jax

_seconds = [0.0]


@contextmanager
def as_compile_time() -> Iterator[None]:
    """Count the block as compile time."""
    start = time.perf_counter()
    yield
    _seconds[0] += time.perf_counter() - start


def compiled(function: Callable[..., Any], *examples: Any, donate: tuple[int, ...] = ()) -> Any:
    """`function`, compiled for arguments shaped like `examples`."""
    with as_compile_time():
        return jax.jit(function, donate_argnums=donate).lower(*examples).compile()


def compile_seconds() -> float:
    """All the compile time that this process has counted."""
    return _seconds[0]
