"""udfkit/host.h through ctypes, which releases the GIL during each call."""

import ctypes
import os
import weakref
from collections.abc import Iterable
from ctypes import POINTER, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from udfkit._signals import InterruptCallback, watch

StrPath = str | os.PathLike[str]
Strings = POINTER(c_char_p)
LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_int32, c_void_p, c_size_t)


class Error(Exception):
    """A statement or a call failed. `row` is the row at fault, if one is."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row


class Failure(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("message", c_char_p), ("row", c_int64))


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("home", c_char_p),
        ("auxpath", Strings),
        ("allowed_folders", Strings),
        ("allowed_digests", Strings),
        ("forbids_loading", c_int32),
        ("fences_everything", c_int32),
        ("worker", c_char_p),
        ("log", LogCallback),
        ("log_context", c_void_p),
        ("is_interrupted", InterruptCallback),
        ("interrupt_context", ctypes.py_object),
    )


class Found(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("name", c_char_p),
        ("class_name", c_char_p),
        ("digest", c_char_p),
        ("plugin_path", c_char_p),
        ("files", Strings),
        ("settings", Strings),
        ("kind", c_int32),
        ("is_deterministic", c_int32),
        ("is_stateful", c_int32),
        ("forwards_on_close", c_int32),
        ("is_fenced", c_int32),
    )


# Each function's parameters: a pointer, a 64-bit integer or a 32-bit one.
_FALLIBLE = {
    "open": "pp",
    "start_session": "pp",
    "execute": "ppp",
    "add_jar": "pp",
    "add_file": "pp",
    "set": "ppp",
    "create_function": "pppppi",
    "drop_function": "ppi",
    "list_functions": "pp",
    "find": "ppp",
    "bind": "plppip",
    "result_type": "pp",
    "partial_type": "pp",
    "make_instance": "pp",
    "evaluate": "ppllp",
    "process": "ppllpp",
    "finish": "plpp",
    "iterate": "pplp",
    "merge": "ppp",
    "terminate_partial": "pllp",
    "terminate": "pllp",
}
_library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libudfkit.so"))


def _declare(name: str, parameters: str, result: type[c_void_p] | None) -> Any:
    types = {"p": c_void_p, "l": c_int64, "i": c_int32}
    prototype = ctypes.CFUNCTYPE(result, *(types[letter] for letter in parameters))
    return prototype((f"udfkit_{name}", _library))


_calls = {name: _declare(name, parameters, c_void_p) for name, parameters in _FALLIBLE.items()}
_ENDINGS = ("close", "end_session", "free_found", "free_bound", "free_instance", "free_text")
_frees = {name: _declare(name, "p", None) for name in (*_ENDINGS, "free_failure")}


def call(name: str, *arguments: object) -> None:
    error: BaseException | None = None
    if address := _calls[name](*arguments):
        failure = Failure.from_address(address)
        error = Error(os.fsdecode(failure.message), failure.row if failure.row >= 0 else None)
        _frees["free_failure"](address)
    while watch.raised:
        error = watch.raised.pop()
    if error is not None:
        raise error


class Handle:
    """What the function `name` puts in its last parameter, until the function `free` ends it."""

    def __init__(self, name: str, *arguments: object, free: str) -> None:
        made = c_void_p()
        call(name, *arguments, ctypes.byref(made))
        self._as_parameter_ = made
        self.address = made.value or 0
        # At exit another thread may still be inside a call.
        weakref.finalize(self, _frees[free], made).atexit = False  # type: ignore[misc]


def call_for_lines(name: str, *arguments: object) -> list[str]:
    answer = Handle(name, *arguments, free="free_text")
    text = os.fsdecode(ctypes.string_at(answer.address))
    return text.split("\n") if text else []


def c_text(text: StrPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise Error(f"{text!r} has a NUL in it")
    return encoded


def c_list(texts: StrPath | Iterable[StrPath]) -> "ctypes.Array[c_char_p]":
    items = [texts] if isinstance(texts, str | os.PathLike) else list(texts)
    return (c_char_p * (len(items) + 1))(*map(c_text, items))


def pairs_of(strings: Any) -> dict[str, str]:
    texts: list[str] = []
    while (text := strings[len(texts)]) is not None:
        texts.append(os.fsdecode(text))
    return dict(zip(texts[::2], texts[1::2], strict=True))
