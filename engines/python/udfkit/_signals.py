"""Lets Python's signal handlers run while a thread waits inside the library."""

import ctypes
import operator
import threading
from collections.abc import Iterator

InterruptCallback = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.py_object)


def _catching(raised: list[BaseException]) -> Iterator[bool]:
    """A handler runs before a function's first line, but a generator resumes inside its `try`."""
    while True:
        try:
            while True:
                yield bool(raised)
        except GeneratorExit:
            return
        except BaseException as exception:
            raised.append(exception)


class _Watch(threading.local):
    """`raised` has what handlers have raised during this thread's call, such as for Ctrl-C."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []
        self.has_raised = _catching(self.raised).__next__
        self.has_raised()


watch = _Watch()
# Its argument is `watch`. No Python code runs on the way to the generator.
interrupt_callback = InterruptCallback(operator.methodcaller("has_raised"))
