"""Builds a wheel's files with `make python`. The package reaches the library by ctypes, so any Python will do."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            sys.exit("latforge needs GNU Make to build")
        root = Path(self.root)
        build = os.environ.get("LATFORGE_BUILD") or "build"
        mpi = os.environ.get("MPI") or ("1" if shutil.which(os.environ.get("MPICC") or "mpicc") else "0")
        settings = [f"BUILD={build}", f"MPI={mpi}", f"PYTHON={sys.executable}"]
        jobs = os.environ.get("JOBS") or len(os.sched_getaffinity(0))
        if subprocess.call(["make", f"-j{jobs}", "python", *settings], cwd=root):
            sys.exit("the latforge library did not build; the lines above say why")

        package = root / build / "python" / "latforge"
        tree = root / "python" / "latforge"
        sources = [str(path.relative_to(tree)) for path in [*tree.iterdir(), *tree.glob("*/*.py")] if path.is_file()]
        files = {package / name: name for name in [*sources, "_abi.py", "lib/liblatforge.so"]}
        files |= {path: f"kernels/{path.name}" for path in (root / build / "kernels").glob("*.cubin")}
        build_data["force_include"] |= {str(path): f"latforge/{name}" for path, name in files.items()}
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
