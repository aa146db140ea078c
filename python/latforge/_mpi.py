"""mpi4py's communicators. Their handles mean something only to the MPI that made them."""

import ctypes
import sys
from typing import Any

from . import _abi
from ._library import library
from ._marshal import refuse
from .errors import RanksError, UnavailableError

HAS_MPI = hasattr(library, "lf_context_create_on")


def _address_of_mpi(shared_object: ctypes.CDLL) -> int | None:
    """Looks only in the object and what it was linked with."""
    return ctypes.cast(getattr(shared_object, "MPI_Comm_dup", None) or 0, ctypes.c_void_p).value


def refuse_foreign() -> None:
    """Even without a communicator: mpi4py loads its MPI so that the library's calls would reach it."""
    module: Any = sys.modules.get("mpi4py.MPI")
    if HAS_MPI and module and _address_of_mpi(ctypes.CDLL(module.__file__)) != _address_of_mpi(library):
        name, version = module.get_vendor()
        raise RanksError(
            f"mpi4py runs on another MPI library ({name} {'.'.join(map(str, version))}) than latforge was built "
            "with; install both with the same mpicc, or make a Context(alone=True)"
        )


def create_context(comm: Any) -> Any:
    """lf_context_create_on() with the communicator filled in, or None where it comes to one process alone."""
    module: Any = sys.modules.get("mpi4py.MPI")
    if not module or not isinstance(comm, module.Comm):
        raise refuse("comm", comm, "a communicator of mpi4py")
    if not HAS_MPI:
        if comm == module.COMM_NULL or module.Is_finalized() or comm.Get_size() > 1:
            raise UnavailableError("this latforge was built with MPI=0, so it takes only a communicator of one rank")
        return None
    refuse_foreign()
    # MPI_Comm is a pointer in Open MPI, and an int in MPICH and its relatives.
    is_pointer = module._sizeof(module.Comm) == ctypes.sizeof(ctypes.c_void_p)
    handle = (ctypes.c_void_p if is_pointer else ctypes.c_int)(module._handleof(comm))
    create = library["lf_context_create_on"]
    create.restype = _abi.lf_status
    return lambda params, context: create(handle, ctypes.byref(params), ctypes.byref(context))
