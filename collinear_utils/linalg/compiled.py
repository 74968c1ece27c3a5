"""How kernels are compiled, and the vector loops they share.

Kernels are scalar loops: NumPy array calls inside Numba compile several times more slowly.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar, cast

from numba import njit

from collinear_utils.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

# Reassociation lets sums use SIMD; infinities and NaN keep their meaning.
_compile: Any = partial(njit, error_model="numpy", fastmath={"reassoc", "contract"})


def kernel(function: Function) -> Function:
    """Compile an entry point, cached on disk and free of the interpreter lock."""
    compiled = _compile(nogil=True, _nrt=True)(function)
    # With no writable folder for a cache, every process compiles for itself. With the compiler
    # switched off, this is a plain function.
    with suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """Compile a part of a kernel. It may not allocate, so it needs no reference counting."""
    inner = _compile(_nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return cast(Function, inner(function))


@step
def dot(a: Floats, b: Floats, length: int) -> float:
    total = 0.0
    for i in range(length):
        total += a[i] * b[i]
    return total


@step
def add_multiple(target: Floats, factor: float, source: Floats, length: int) -> None:
    for i in range(length):
        target[i] += factor * source[i]


@step
def copy_scaled(target: Floats, factor: float, source: Floats, length: int) -> None:
    for i in range(length):
        target[i] = factor * source[i]
