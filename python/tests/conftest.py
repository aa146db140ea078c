"""TEST_BACKEND (host or cuda) says where the tests run, and LATFORGE_PROGRAM where the program is."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

import latforge

# A shell starts background jobs with SIGINT ignored, and the tests of Ctrl-C would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def backend():
    return os.environ.get("TEST_BACKEND", "auto")


@pytest.fixture(scope="session")
def context(backend):
    return latforge.default_context(backend=backend)


@pytest.fixture(scope="session")
def lattice(context):
    """Unequal extents show swapped axes."""
    return latforge.Lattice((4, 6, 2, 8), context=context)


@pytest.fixture(scope="session")
def gauge_file(lattice, tmp_path_factory):
    path = tmp_path_factory.mktemp("gauge") / "links.milc"
    latforge.write_gauge(latforge.generate(lattice.dims, 6.5, sweeps=2, context=lattice.context).links, path)
    return path


@pytest.fixture
def links(gauge_file, context):
    return latforge.read_gauge(gauge_file, context=context)


@pytest.fixture
def random():
    """Gives complex arrays of any shape."""
    generator = np.random.default_rng(1)
    return lambda *shape: generator.normal(size=shape) + 1j * generator.normal(size=shape)


@pytest.fixture(scope="session")
def program(backend):
    """Runs a command of the program with keywords as its options, and gives its JSON."""
    if "LATFORGE_PROGRAM" not in os.environ:
        pytest.skip("LATFORGE_PROGRAM is not set")

    def run(*words, **keywords):
        words = [os.environ["LATFORGE_PROGRAM"], *map(str, words), "--json", "--backend", backend]
        for name, value in keywords.items():
            for each in value if name == "probe" else [value]:
                listed = ",".join(map(str, each)) if isinstance(each, (list, tuple)) else each
                words.append(f"--{name.replace('_', '-')}" + ("" if each is True else f"={listed}"))
        return json.loads(subprocess.check_output(words))

    return run


@pytest.fixture(scope="session")
def python():
    """Runs another interpreter, which must end well, and gives what it printed."""

    def run(*words, launcher=(), **environment):
        command = [*launcher, sys.executable, *map(str, words)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600, env=os.environ | environment)
        assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr
        return done.stdout

    return run
