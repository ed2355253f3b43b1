import importlib
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

from dialect_registry.ir import Context, Location

_serial = count()


@pytest.fixture
def context():
    """The thread's context, which allows any operation, with an unknown location."""
    with Context() as context, Location.unknown():
        context.allow_unregistered_dialects = True
        yield context


@pytest.fixture
def unique():
    """Makes names that no other test uses: classes and passes are registered for the whole process."""
    return lambda stem: f"{stem}{next(_serial)}"


@pytest.fixture
def package(tmp_path, monkeypatch, unique):
    """Writes a package with the given modules, and returns its name."""
    monkeypatch.syspath_prepend(tmp_path)

    def write(**modules):
        name = unique("package")
        (tmp_path / name).mkdir()
        for module, source in {"__init__": "", **modules}.items():
            (tmp_path / name / f"{module}.py").write_text(textwrap.dedent(source))
        importlib.invalidate_caches()
        return name

    return write


@pytest.fixture
def race():
    """Calls `work(index)` on several threads that start together, and returns the results."""

    def run(work, threads=8):
        barrier = threading.Barrier(threads)

        def start(index):
            barrier.wait()
            return work(index)

        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(start, range(threads)))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield run
    sys.setswitchinterval(interval)


@pytest.fixture
def fresh_python(tmp_path):
    """Runs a program in a new interpreter, which must exit cleanly, and returns what it printed."""

    def run(source):
        path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
        command = [
            sys.executable,
            "-W",
            "ignore::DeprecationWarning",
            "-c",
            textwrap.dedent(source),
        ]
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            timeout=60,
            env={**os.environ, "PYTHONPATH": path},
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
