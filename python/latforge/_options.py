"""Keywords as the options of a job, which the library's table describes and checks."""

import ctypes
import functools
import itertools
import json
import os
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _abi
from ._library import function
from ._marshal import choose, from_c, position, refuse, struct, to_c
from .errors import BY_STATUS


@functools.cache
def table(job: str) -> dict[str, Any]:
    """The job's lf_option for each keyword."""
    rows = itertools.takewhile(bool, (function("lf_job_option")(job.encode(), i) for i in itertools.count()))
    return {row.contents.name.decode().replace("-", "_"): row.contents for row in rows}


def choices_of(row: Any) -> list[str]:
    return [choice.decode() for choice in itertools.takewhile(bool, row.choices)]


def one_or_many(value: Any) -> list[Any]:
    """From one number, text or path, or from several."""
    return list(value) if np.iterable(value) and not isinstance(value, str | bytes) else [value]


def real_list(name: str, value: object) -> list[float]:
    items = one_or_many(value)
    if not items:
        raise refuse(name, value, "a number, or a list of at least one")
    return [to_c(ctypes.c_double, name, item) for item in items]


def _plain(value: object) -> object:
    """For what json.dumps() does not know."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise refuse("a value of the job", value, "numbers, text, lists or dicts")


def job_text(job: object) -> object:
    """The option "job", from a path or from a dict like a job file."""
    return json.dumps(dict(job), default=_plain) if isinstance(job, Mapping) else job


def _numbers(kind: str, name: str, value: Any) -> Iterable[float]:
    if kind == "reals":
        return real_list(name, value)
    if kind == "integers":
        return [to_c(ctypes.c_int, name, item) for item in one_or_many(value)]
    if kind in ("site", "extents"):
        return list(position(name, value))
    if kind == "smearing":
        if not isinstance(value, Sequence) or len(value) != 2:
            raise refuse(name, value, "(alpha, steps), such as (0.5, 20)")
        return [to_c(ctypes.c_double, name, value[0]), to_c(ctypes.c_int, name, value[1])]
    return [to_c({"real": ctypes.c_double, "integer": ctypes.c_int64, "seed": ctypes.c_uint64}[kind], name, value)]


def _texts(row: Any, name: str, value: Any) -> list[bytes]:
    """What a command line would give, each time that it had the option. Only the Python type is checked here."""
    kind = from_c(row.type)
    if kind == "switch":
        return [b""] if to_c(ctypes.c_bool, name, value) else []
    if kind == "choice":
        return [choose(name, value, {choice: choice.encode() for choice in choices_of(row)})]
    if kind in ("source", "path", "text", "link-smearing"):
        return [to_c(ctypes.c_char_p, name, each) for each in (one_or_many(value) if row.repeats else [value])]
    values = list(value) if row.repeats and np.iterable(value) else [value]
    # One site may stand for a list of one.
    values = values if all(map(np.iterable, values)) else [value]
    return [",".join(map(repr, _numbers(kind, name, each))).encode() for each in values]


class Options:
    """An lf_options with the job's rows, or `only` some of them, set and checked. None is the default."""

    def __init__(self, job: str, keywords: Mapping[str, object], only: Collection[str] | None = None) -> None:
        self.cell = ctypes.c_void_p()
        weakref.finalize(self, function("lf_options_destroy"), self.cell).atexit = False
        spelling = to_c(_abi.lf_spelling, "spelling", "as-keywords")
        self._expect_ok(function("lf_options_create")(job.encode(), spelling, self.cell))
        rows = {name: row for name, row in table(job).items() if only is None or name in only}
        for row in rows.values():
            self._expect_ok(function("lf_options_add")(self.cell, row))
        for name, value in keywords.items():
            for text in [] if value is None else _texts(rows[name], name, value):
                self._expect_ok(function("lf_options_set")(self.cell, name.encode(), text))
        self._expect_ok(function("lf_options_check")(self.cell))

    def _expect_ok(self, status: Any) -> None:
        if status.value:
            raise BY_STATUS[from_c(status)](from_c(function("lf_options_error")(self.cell)))

    def given(self, name: str) -> int:
        """How many values the option has been given."""
        return int(function("lf_options_given")(self.cell, name.encode()))

    def params(self, topic: str) -> Any:
        """The struct that the options describe, such as lf_quark_params for "quark"."""
        params = struct(getattr(_abi, f"lf_{topic}_params"))
        self._expect_ok(function(f"lf_options_{topic}_params")(self.cell, params))
        params.options = self  # A solve's masses point into them.
        return params
