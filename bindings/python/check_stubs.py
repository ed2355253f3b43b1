"""Runs mypy's stubtest on the installed native module.

Its stub is a package with a file for each subject. Stubtest compares each file with the module of
that name, so this makes those modules, as views of the one that there is.
"""

import sys
from pathlib import Path
from types import ModuleType

from mypy import stubtest

from dialect_registry import _native


def forward(name):
    if name.startswith("__"):
        raise AttributeError(name)
    return getattr(_native, name)


for stub in Path(_native.__file__).with_name("_native").glob("_[a-z]*.pyi"):
    part = ModuleType(f"{_native.__name__}.{stub.stem}")
    part.__getattr__ = forward
    sys.modules[part.__name__] = part

allowlist = Path(__file__).with_name("stubtest-allowlist.txt")
options = stubtest.parse_options(["--allowlist", str(allowlist), _native.__name__, *sys.argv[1:]])
sys.exit(stubtest.test_stubs(options))
