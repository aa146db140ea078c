"""The library's solvers on an operator that Python applies."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _abi
from .._marshal import assign, choices, struct
from .._progress import Progress
from ..context import Context
from ..field import Field, expect_field
from .solving import Inversion, KrylovOptions, check_keywords, invert_each, krylov_params, like

if TYPE_CHECKING:
    from typing_extensions import Unpack

STATUS = choices(_abi.lf_status)

Apply = Callable[[Field, Field, bool], object]


def operator_struct(context: Context, apply: Apply, is_positive: bool) -> Any:
    """An lf_operator. What `apply` raises comes out of the call in progress, which must have brought a Progress."""
    if not callable(apply):
        raise TypeError(f"apply is a {type(apply).__name__}, which cannot be called")

    def apply_in_place(product: Field, source: Field, dagger: bool) -> None:
        returned = apply(product, source, dagger)
        if isinstance(returned, Field) and returned is not product:
            raise TypeError("the operator returned a Field; it must write the product to its first argument")

    def multiply(product: int, source: int, dagger: bool, _data: object) -> int:
        call = context._listener.calls[-1]
        if not call.has_failed:
            with Field._borrow(context, product) as to, Field._borrow(context, source) as of, context._turn.lend():
                call.attempt(apply_in_place, to, of, dagger)
        return STATUS["err-stopped" if call.has_failed else "ok"]

    return struct(_abi.lf_operator, apply=multiply, is_positive=is_positive)


def solve_operator(
    apply: Apply,
    b: Field,
    *,
    is_positive: bool = False,
    out: Field | None = None,
    has_guess: bool = False,
    **options: Unpack[KrylovOptions],
) -> Inversion:
    """Solves A x = b for a field or a set, on the sites of b, with a report for each member.

    `apply(out, x, dagger)` writes A x, or A^+ x, to `out`, and must not change `x`. It may call the library, from its
    own thread. Both fields are the solver's, and expire when it returns. `is_positive` says that A is Hermitian and
    positive definite, so that CG can work on A itself.
    """
    check_keywords(options, KrylovOptions.__annotations__)
    context, params = expect_field("b", b).context, krylov_params(options)
    operator = operator_struct(context, apply, is_positive)
    x = like(b, 1, b.storage["parity"]) if out is None else expect_field("out", out)
    callback = Progress(options.get("progress"))
    assign(params, has_guess=has_guess, progress=callback.if_given())
    return invert_each(context, ("lf_operator_solve", operator, params), x, b, callback)
