"""Waiting for other threads without missing an interrupt."""

from collections.abc import Collection
from concurrent.futures import Future, wait
from typing import Any


def wait_for(futures: Collection[Future[Any]]) -> None:
    """The system may hand a signal to any thread, but Python acts only once the main one wakes."""
    while wait(futures, timeout=0.1).not_done:
        pass
