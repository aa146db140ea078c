"""The compiled kernels and the tunings in this rank's disk cache."""

from dataclasses import dataclass

from ._marshal import from_c, record
from ._progress import Progress
from .context import Context, default_context


@dataclass(frozen=True)
class CacheEntry:
    """`file` is within the cache folder, `name` is "" if it is damaged, and `modified` is in seconds since 1970."""

    file: str
    kind: str
    name: str
    detail: str
    bytes: int
    modified: int


def _visit(name: str, context: Context | None, kind: str) -> list[CacheEntry]:
    context = default_context(context)
    entries: list[CacheEntry] = []
    visitor = Progress(lambda entry: entries.append(record(CacheEntry, from_c(entry))))
    context._call(name, context, kind, visitor, None, progress=visitor)
    return entries


def list_cache(context: Context | None = None, *, kind: str = "all") -> list[CacheEntry]:
    """The entries of the kind "code" or "tuning", or of both."""
    return _visit("lf_context_list_cache", context, kind)


def clear_cache(context: Context | None = None, *, kind: str = "all") -> list[CacheEntry]:
    """Removes those entries, and returns them. Kernels that are loaded stay so."""
    return _visit("lf_context_clear_cache", context, kind)
