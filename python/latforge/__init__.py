"""Lattice-QCD kernels, generated and compiled on demand for a GPU or a CPU.

links = latforge.read_gauge(path)
latforge.solve(links, action="hisq", mass=0.1).correlator
"""

from ._library import function as _function
from .algebra import axpy, blas, block_axpy, block_dot, dot, norm2
from .arrays import from_numpy, wrap
from .cache import CacheEntry, clear_cache, list_cache
from .context import Context, default_context
from .errors import (
    ArgumentError,
    CompileError,
    ConvergenceError,
    DeviceError,
    Error,
    InputError,
    LatforgeWarning,
    NumericError,
    OutOfMemoryError,
    OutputError,
    RanksError,
    SpecError,
    StateError,
    StoppedError,
    UnavailableError,
)
from .field import Field
from .files import (
    FileReport,
    read_gauge,
    read_propagator,
    read_transform,
    write_gauge,
    write_propagator,
    write_transform,
)
from .gauge.dynamics import ActionTerm, Chain, Estimate, ForceSize, Trajectory, hmc
from .gauge.fixing import GaugeFixing, gauge_transform, gaugefix
from .gauge.links import Generation, Observables, generate, link_trace, observe, path_trace, plaquette, reunitarise
from .gauge.smoothing import Flow, FlowHistory, Smearing, flow, smear
from .hadrons import Average, Configuration, Spectrum, contract, dilute, spectrum, spin_taste, wuppertal
from .kernel import Kernel, run
from .lattice import Lattice
from .profiling import Profile, ProfileEntry
from .propagator import Propagator, Result, correlator, solve, sources
from .quark import Quark
from .scalars import Scalars
from .solvers.eigensolving import eigen
from .solvers.eigenvectors import Eigenvectors, read_eigenvectors
from .solvers.linop import LinearOperator, Solver
from .solvers.multigrid import Level, Multigrid, read_multigrid
from .solvers.own_operator import solve_operator
from .solvers.solving import Inversion, SolveReport
from .staggered import Staggered

__version__: str = _function("lf_version")().decode()

__all__ = [
    "ActionTerm",
    "ArgumentError",
    "Average",
    "CacheEntry",
    "Chain",
    "CompileError",
    "Configuration",
    "Context",
    "ConvergenceError",
    "DeviceError",
    "Eigenvectors",
    "Error",
    "Estimate",
    "Field",
    "FileReport",
    "Flow",
    "FlowHistory",
    "ForceSize",
    "GaugeFixing",
    "Generation",
    "InputError",
    "Inversion",
    "Kernel",
    "LatforgeWarning",
    "Lattice",
    "Level",
    "LinearOperator",
    "Multigrid",
    "NumericError",
    "Observables",
    "OutOfMemoryError",
    "OutputError",
    "Profile",
    "ProfileEntry",
    "Propagator",
    "Quark",
    "RanksError",
    "Result",
    "Scalars",
    "Smearing",
    "SolveReport",
    "Solver",
    "SpecError",
    "Spectrum",
    "Staggered",
    "StateError",
    "StoppedError",
    "Trajectory",
    "UnavailableError",
    "axpy",
    "blas",
    "block_axpy",
    "block_dot",
    "clear_cache",
    "contract",
    "correlator",
    "default_context",
    "dilute",
    "dot",
    "eigen",
    "flow",
    "from_numpy",
    "gauge_transform",
    "gaugefix",
    "generate",
    "hmc",
    "link_trace",
    "list_cache",
    "norm2",
    "observe",
    "path_trace",
    "plaquette",
    "read_eigenvectors",
    "read_gauge",
    "read_multigrid",
    "read_propagator",
    "read_transform",
    "reunitarise",
    "run",
    "smear",
    "solve",
    "solve_operator",
    "sources",
    "spectrum",
    "spin_taste",
    "wrap",
    "write_gauge",
    "write_propagator",
    "write_transform",
    "wuppertal",
]
