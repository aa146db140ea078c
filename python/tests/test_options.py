"""The keywords of the jobs, which must be the options of the library's tables, and the record that files keep."""

import inspect
import shlex
import typing
from collections.abc import Sequence

import pytest

import latforge
from latforge import _abi
from latforge._marshal import FilePath, choices, from_c
from latforge._options import choices_of, table
from latforge.propagator import SolveOptions
from latforge.solvers.eigensolving import EigenOptions

# What is no option: the input, the callback, and where the job runs.
OWN = {
    "links",
    "source_field",
    "progress",
    "eigen_progress",
    "options",
    "placement",
    "reading",
    "context",
    "backend",
    "grid",
    "self_exchange",
    "policy",
}

# Python leaves these options to read_gauge(), write_gauge() and write_transform().
OF_FILES = {
    "solve": set(),
    "eigen": set(),
    "gaugefix": {"output", "format", "file_precision", "save_transform", "dims", "ignore_checksum"},
    "generate": {"format", "file_precision"},
    "smear": {"format", "file_precision", "dims", "ignore_checksum"},
    "flow": {"format", "file_precision", "dims", "ignore_checksum", "more_files"},
}

TYPES = {
    "switch": bool,
    "choice": str,
    "real": float,
    "reals": float | Sequence[float],
    "integer": int,
    "integers": int | Sequence[int],
    "seed": int,
    "site": Sequence[int] | Sequence[Sequence[int]],
    "extents": Sequence[int],
    "source": str,
    "smearing": tuple[float, int],
    "link-smearing": str,
    "path": FilePath,
    "text": str | Sequence[str],
}


def keywords_of(job):
    """Each with its type."""
    function = getattr(latforge, job)
    named = {name: p.annotation for name, p in inspect.signature(function).parameters.items() if name not in OWN}
    found = {name: eval(kind, function.__globals__) if isinstance(kind, str) else kind for name, kind in named.items()}
    rest = {"solve": SolveOptions, "eigen": EigenOptions}.get(job)
    more = typing.get_type_hints(rest, vars(latforge.context) | vars(latforge.quark)) if rest else {}
    return found | {name: kind for name, kind in more.items() if name not in OWN}


@pytest.mark.parametrize("job", OF_FILES)
def test_a_signature_has_the_names_types_and_defaults_of_the_table(job):
    keywords, parameters = keywords_of(job), inspect.signature(getattr(latforge, job)).parameters
    assert set(keywords) == set(table(job)) - OF_FILES[job] and OF_FILES[job] <= set(table(job))
    for name, kind in keywords.items():
        row = table(job)[name]
        held = latforge.Eigenvectors | FilePath if name == "eigenvectors" else latforge.Field
        given = TYPES["site" if row.repeats and name != "path" else from_c(row.type)]
        given = {"theta": Sequence[float], "spin_taste": Sequence[int]}.get(name, given) if job != "gaugefix" else given
        assert kind | None == (held if row.is_input else given) | None, name
        default = parameters[name].default if name in parameters else None
        if default is inspect.Parameter.empty:
            assert row.is_required, name
        elif default:
            assert str(default) == row.default_value.decode(), name


@pytest.mark.parametrize(
    "job, name, enumeration",
    [
        ("solve", "action", "lf_fermion"),
        ("solve", "solver", "lf_krylov_method"),
        ("solve", "schur", "lf_schur_form"),
        ("solve", "normal", "lf_normal_form"),
        ("solve", "inner", "lf_precision"),
        ("solve", "file_precision", "lf_precision"),
        ("eigen", "precision", "lf_precision"),
        ("gaugefix", "gauge", "lf_gauge_condition"),
        ("gaugefix", "method", "lf_gaugefix_method"),
        ("gaugefix", "form", "lf_hit_form"),
        ("gaugefix", "format", "lf_file_format"),
        ("generate", "start", "lf_start"),
        ("smear", "method", "lf_smear_method"),
        ("flow", "action", "lf_flow_action"),
        ("hmc", "integrator", "lf_integrator"),
    ],
)
def test_choices_are_in_the_order_of_their_enumeration(job, name, enumeration):
    words = [word for word in choices(getattr(_abi, enumeration)) if word not in ("quarter", "given")]
    wanted = [word.replace("default", "auto") for word in words]
    assert choices_of(table(job)[name]) == (wanted[:3] if name == "file_precision" else wanted)


def records_in(path):
    lines = path.read_bytes().split(b"END_HEADER")[0].decode().splitlines()
    pairs = [line.split(" = ", 1) for line in lines if line.startswith("LATFORGE_")]
    return {key: shlex.split(command, comments=True) for key, command in pairs}


def test_links_keep_the_latest_record_of_each_job_that_made_them(context, tmp_path):
    path = tmp_path / "links"
    made = latforge.generate((2, 4, 2, 2), 5.7, sweeps=1, seed=7, context=context).links
    once = latforge.gaugefix(made, "coulomb", sweeps=1)
    latforge.write_gauge(
        latforge.gaugefix(once.links, "landau", sweeps=0, transform=once.transform).links, path, "nersc"
    )
    records = records_in(path)
    assert " ".join(records["LATFORGE_GENERATE"]).endswith("--overrelax 4 --start cold --seed 7")
    assert "landau" in records["LATFORGE_GAUGEFIX"] and b"coulomb" not in path.read_bytes()
    assert "(a field in memory)" in records["LATFORGE_GAUGEFIX"]

    # New links that replace a file take its format, but not its records.
    latforge.read_gauge(path, context=context)
    latforge.write_gauge(made, path)
    assert list(records_in(path)) == ["LATFORGE_GENERATE", "LATFORGE_CHAIN"]


def test_python_and_the_program_save_the_same_bytes(links, gauge_file, program, tmp_path):
    latforge.solve(links, "naive", mass=0.5, tol=1e-4, save=tmp_path / "ours")
    program("solve", gauge_file, action="naive", mass=0.5, tol=1e-4, save=tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
