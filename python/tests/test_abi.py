"""The declarations that the build derives from the headers."""

import ctypes
import os
import re
import shlex
import subprocess
from pathlib import Path

import latforge
from latforge import _abi, errors
from latforge._library import library
from latforge._marshal import choices
from latforge.field import Storage

INCLUDE = Path(__file__).parents[2] / "include"

# As released, on a 64-bit machine: the size, the number of members, and the offset of the last.
FIRST_LAYOUTS = {
    "lf_context_params": (168, 19, 160),
    "lf_action_term": (56, 7, 48),
    "lf_eigen_params": (48, 7, 40),
    "lf_field_params": (104, 20, 96),
    "lf_gauge_action": (56, 7, 48),
    "lf_gaugefix_params": (80, 14, 72),
    "lf_gaugefix_report": (80, 10, 72),
    "lf_generate_params": (56, 9, 48),
    "lf_generate_report": (48, 7, 44),
    "lf_ghosts_params": (32, 9, 30),
    "lf_job_params": (64, 8, 56),
    "lf_lattice_params": (72, 3, 24),
    "lf_hadron_params": (48, 6, 40),
    "lf_hisq_force_params": (64, 6, 40),
    "lf_hisq_sea_params": (152, 18, 148),
    "lf_hmc_params": (56, 7, 48),
    "lf_hmc_report": (40, 5, 32),
    "lf_launch_config": (40, 8, 32),
    "lf_mobius_params": (88, 9, 64),
    "lf_multigrid_params": (88, 3, 72),
    "lf_operator": (32, 4, 24),
    "lf_precompile_params": (88, 6, 32),
    "lf_quark_params": (64, 11, 56),
    "lf_read_params": (40, 4, 32),
    "lf_read_report": (40, 6, 32),
    "lf_site_term": (48, 7, 41),
    "lf_solve_params": (96, 14, 92),
    "lf_solve_report": (80, 12, 72),
    "lf_source_params": (48, 6, 40),
    "lf_spec": (104, 15, 96),
    "lf_staggered_params": (40, 5, 32),
    "lf_wilson_params": (56, 7, 48),
    "lf_wilson_sea_params": (120, 15, 116),
    "lf_write_params": (24, 4, 16),
    "lf_smear_params": (72, 8, 64),
    "lf_flow_params": (48, 7, 40),
    "lf_observables": (80, 9, 64),
    "lf_jackknife_params": (48, 7, 40),
}


def test_the_compiler_agrees_with_every_layout_and_constant():
    claims = []
    for name, kind in vars(_abi).items():
        if name.startswith("LF_"):
            claims.append(f"{name} == {kind!r}")
        if not name.startswith("lf_"):
            continue
        claims.append(f"sizeof({name}) == {ctypes.sizeof(kind)}")
        if issubclass(kind, _abi.Enumeration):
            claims += [f"{symbol} == {value}" for symbol, value in kind.members.items()]
        for member, of in getattr(kind, "_fields_", []):
            claims.append(f"offsetof({name}, {member}) == {getattr(kind, member).offset}")
            claims.append(f"sizeof((({name} *)0)->{member}) == {ctypes.sizeof(of)}")
    assert len(claims) > 400 and any("LF_SUSPECT_CHANGE" in claim for claim in claims)
    source = "#include <latforge/latforge.h>\n" + "".join(f'_Static_assert({c}, "{c}");\n' for c in claims)
    compiler = [*shlex.split(os.environ.get("CC", "cc")), f"-I{INCLUDE}", "-fsyntax-only", "-x", "c", "-"]
    subprocess.run(compiler, input=source, text=True, check=True)


def test_the_library_has_every_function_and_the_version_of_its_headers():
    assert [name for name in _abi.PROTOTYPES if not hasattr(library, name)] == []
    assert f'#define LF_VERSION "{latforge.__version__}"' in (INCLUDE / "latforge/latforge.h").read_text()


def test_each_function_is_named_for_an_object_that_the_manual_lists():
    section = (INCLUDE.parent / "docs/library.md").read_text().split("## Names")[1].split("\n## ")[0]
    objects = set(re.findall(r"`([a-z]+)\w*`", section.split("The objects are")[1].split(".")[0]))
    assert {name.split("_")[1] for name in _abi.PROTOTYPES if name != "lf_version"} == objects


def test_each_struct_can_grow():
    structs = {name: dict(kind._fields_) for name, kind in vars(_abi).items() if hasattr(kind, "_fields_")}
    members = {name: list(fields) for name, fields in structs.items() if name.startswith("lf_")}
    lent = {"lf_context_info", "lf_part", "lf_variant", "lf_parameter", "lf_profile_entry", "lf_cache_entry"}
    lent |= {"lf_job_info", "lf_solve_result", "lf_eigenvectors_info", "lf_property"}
    lent |= {"lf_multigrid_info", "lf_multigrid_level", "lf_smear_result", "lf_flow_result"}
    lent |= {"lf_spectrum_result", "lf_spectrum_entry", "lf_spectrum_configuration", "lf_hmc_result", "lf_hmc_entry"}
    final = {"lf_complex", "lf_arg", "lf_spec_field", "lf_flow_point", "lf_flow_history"}
    final |= {"lf_hmc_term", "lf_force_size", "lf_estimate"}
    final |= {"lf_rational", "lf_pseudofermion", "lf_hisq_quark"}
    assert {name for name in members if members[name][0] != "size"} == lent | final | {"lf_division", "lf_option"}
    for outer, names in members.items():
        for name, following in zip(names, [*names[1:], None], strict=True):
            inner = structs[outer][name].__name__
            if inner in members and inner not in final:
                assert "reserved" in (members[inner][-1], following), f"{inner} cannot grow within {outer}"


def test_a_struct_grows_only_beyond_its_first_size():
    """Its padding, which a caller need not clear, can take no member."""
    sized = {
        name: kind
        for name, kind in vars(_abi).items()
        if name.startswith("lf_") and getattr(kind, "_fields_", [[""]])[0][0] == "size"
    }
    assert set(sized) == set(FIRST_LAYOUTS)
    for name, (size, count, last) in FIRST_LAYOUTS.items():
        offsets = [getattr(sized[name], member).offset for member, _ in sized[name]._fields_]
        assert offsets[count - 1] == last and all(offset >= size for offset in offsets[count:]), name


def test_each_status_has_an_exception_and_each_storage_member_a_keyword():
    assert set(choices(_abi.lf_status)) == {"ok", *errors.BY_STATUS}
    assert {name for name, _ in _abi.lf_field_params._fields_} == {"size", "kind", *Storage.__annotations__}
