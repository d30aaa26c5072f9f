"""Homes and sessions. Any thread may use them."""

import copy
import ctypes
import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar
from weakref import WeakValueDictionary

from udfkit import _native, _signals
from udfkit._functions import Aggregate, Function, Scalar, Table
from udfkit._native import Error, Handle, StrPath, c_list, c_text

Paths = StrPath | Iterable[StrPath]
_Kind = TypeVar("_Kind", bound=Function)
_TEMPORARY, _OR_REPLACE, _FENCED, _IF_EXISTS = 1, 2, 4, 8
_logger = logging.getLogger("udfkit")
_logger.addHandler(logging.NullHandler())


def _log(_context: int, level: int, message: int, length: int) -> None:
    try:
        text = ctypes.string_at(message, length).decode(errors="replace")
        _logger.log((level + 1) * 10, "%s", text)
    except KeyboardInterrupt as interrupt:
        _signals.watch.raised.append(interrupt)


_log_callback = _native.LogCallback(_log)


class Host:
    """A home folder with its permanent functions, and the rules for its sessions.

    With allowed folders or digests, only files that lie under one or have one can be used, so an
    empty list allows none. Without `auxpath`, UDFKIT_AUXPATH lists those plugins.
    """

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        auxpath: Paths | None = None,
        allowed_folders: Paths | None = None,
        allowed_digests: Iterable[str] | None = None,
        forbids_loading: bool = False,
        fenced: bool = False,
        log: StrPath | None = None,
        log_level: str | None = None,
    ) -> None:
        options = _native.Options(
            size=ctypes.sizeof(_native.Options),
            home=None if home is None else c_text(home),
            auxpath=None if auxpath is None else c_list(auxpath),
            allowed_folders=None if allowed_folders is None else c_list(allowed_folders),
            allowed_digests=None if allowed_digests is None else c_list(allowed_digests),
            forbids_loading=forbids_loading,
            fences_everything=fenced,
            log=_log_callback,
            is_interrupted=_signals.interrupt_callback,
            interrupt_context=_signals.watch,
            log_file=None if log is None else c_text(log),
            log_level=None if log_level is None else c_text(log_level),
        )
        self._handle = Handle("open", ctypes.byref(options), free="close")


class Session:
    """Temporary functions and settings, on top of a host's permanent functions."""

    def __init__(self, host: Host | None = None) -> None:
        self._handle = Handle("start_session", (host or Host())._handle, free="end_session")
        self._is_snapshot = False
        self._versions: WeakValueDictionary[str, _Version] = WeakValueDictionary()  # By plugin.

    def execute(self, statements: str) -> list[str]:
        """Runs function statements, and returns the lines of their answers."""
        return _native.call_for_lines("execute", self._for_statement(), c_text(statements))

    def add_jar(self, source: StrPath) -> None:
        _native.call("add_jar", self._for_statement(), c_text(source))

    def add_file(self, source: StrPath) -> None:
        _native.call("add_file", self._for_statement(), c_text(source))

    def set(self, key: str, value: str) -> None:
        _native.call("set", self._for_statement(), c_text(key), c_text(value))

    def create_function(
        self,
        name: str,
        class_name: str,
        jars: Paths = (),
        *,
        files: Paths = (),
        permanent: bool = False,
        replace: bool = False,
        fenced: bool = False,
    ) -> None:
        flags = (not permanent) * _TEMPORARY | replace * _OR_REPLACE | fenced * _FENCED
        names = c_text(name), c_text(class_name)
        _native.call(
            "create_function", self._for_statement(), *names, c_list(jars), c_list(files), flags
        )

    def drop_function(self, name: str, *, permanent: bool = False, if_exists: bool = False) -> None:
        flags = (not permanent) * _TEMPORARY | if_exists * _IF_EXISTS
        _native.call("drop_function", self._for_statement(), c_text(name), flags)

    def create_plugin(
        self,
        name: str,
        jars: Paths,
        *,
        files: Paths = (),
        permanent: bool = False,
        replace: bool = False,
        fenced: bool = False,
    ) -> list[str]:
        """Makes a function of each class that has a name.

        This and the next two return a line for each function that an upgrade has added, removed
        or changed in signature.
        """
        flags = (not permanent) * _TEMPORARY | replace * _OR_REPLACE | fenced * _FENCED
        sources = c_list(jars), c_list(files)
        return _native.call_for_lines(
            "create_plugin", self._for_statement(), c_text(name), *sources, flags
        )

    def reload_plugin(self, name: str, *, permanent: bool = False) -> list[str]:
        flags = (not permanent) * _TEMPORARY
        return _native.call_for_lines("reload_plugin", self._for_statement(), c_text(name), flags)

    def rollback_plugin(self, name: str, *, permanent: bool = False) -> list[str]:
        flags = (not permanent) * _TEMPORARY
        return _native.call_for_lines("rollback_plugin", self._for_statement(), c_text(name), flags)

    def drop_plugin(self, name: str, *, permanent: bool = False, if_exists: bool = False) -> None:
        flags = (not permanent) * _TEMPORARY | if_exists * _IF_EXISTS
        _native.call("drop_plugin", self._for_statement(), c_text(name), flags)

    def snapshot(self) -> "Session":
        """A copy in which every name keeps what it means now, and which runs no statement."""
        snapshot = copy.copy(self)
        snapshot._handle = Handle("snapshot_session", self._handle, free="end_session")
        snapshot._is_snapshot = True
        snapshot._versions = WeakValueDictionary()
        return snapshot

    def function_names(self) -> list[str]:
        return _native.call_for_lines("list_functions", self._handle)

    def scalar(self, name: str) -> Scalar:
        """The version that the name has now. The same holds for `table` and `aggregate`.

        But while you hold functions of an installed plugin, its others get their version. Looking
        one of them up again, or running a statement here, moves on to the latest.
        """
        return self._look_up(Scalar, name)

    def table(self, name: str) -> Table:
        return self._look_up(Table, name)

    def aggregate(self, name: str) -> Aggregate:
        return self._look_up(Aggregate, name)

    def _look_up(self, kind: type[_Kind], name: str) -> _Kind:
        latest = kind(self._find(name))
        if latest.installed_plugin is None or self._is_snapshot:
            return latest
        version = self._versions.get(latest.installed_plugin)
        if version is None or latest.name in version.names:
            version = self._versions[latest.installed_plugin] = _Version(self.snapshot())
        try:
            function = kind(version.snapshot._find(name))
        except Error as error:
            if not version.names:
                raise
            raise Error(
                f"{name} came with an upgrade of the plugin {latest.installed_plugin}, but you "
                "hold functions of the version before; look those up again first"
            ) from error
        version.names.add(latest.name)
        function._version = version
        return function

    def _find(self, name: str) -> Handle:
        return Handle("find", self._handle, c_text(name), free="free_found")

    def _for_statement(self) -> Handle:
        self._versions.clear()
        return self._handle


@dataclass
class _Version:
    """Of one plugin. It lives as long as the functions that were looked up in it."""

    snapshot: Session
    names: set[str] = field(default_factory=set)
