"""A staggered operator on fat and long links that the caller built."""

from typing import Any

from . import _abi
from ._library import function
from ._marshal import struct
from .field import Field, expect_field
from .quark import BuiltInOperator, is_periodic


def _checked(fat: Field, long: Field | None) -> tuple[Field, Field | None]:
    return expect_field("fat", fat), None if long is None else expect_field("long", long)


class Staggered(BuiltInOperator):
    """M = 2m + D on a copy of the links, which have every coefficient in them. Without `long` it has one hop only.

    The `phases` and `boundary_sign` of each field say what is folded into its memory.
    """

    _apply_function = "lf_staggered_apply"

    def __init__(self, fat: Field, long: Field | None = None, *, time_bc: str | None = None) -> None:
        links = _checked(fat, long)
        super().__init__(fat.context, "lf_staggered_destroy")
        # Here the action says only whether there are long links.
        self.action = "naive" if long is None else "hisq"
        params = struct(_abi.lf_staggered_params, action=self.action, periodic_time=is_periodic(time_bc))
        self.context._call("lf_staggered_create_from_links", *links, params, self)

    def replace_links(self, fat: Field, long: Field | None = None) -> None:
        """Takes others of the same lattice and Nc. After a failure it is unchanged."""
        self.context._call("lf_staggered_replace_links", self, *_checked(fat, long))

    def _solve_call(self, params: Any, x: Field, b: Field, reports: Any) -> tuple[Any, ...]:
        return ("lf_staggered_solve", self, params, x, b, reports)

    def _totals(self, reports: Any, masses: int) -> list[Any]:
        sources = len(reports) // masses
        totals = []
        for first in range(0, len(reports), sources):
            total = struct(_abi.lf_solve_report)
            function("lf_solve_report_total")(total, reports[first], sources)
            total.seconds /= masses
            totals.append(total)
        return totals
