"""Checks the list of what is absent in docs/c-api.md against MLIR's headers, both ways.

Usage: check_absent.py MLIR_INCLUDE_FOLDER
"""

import re
import sys
from fnmatch import fnmatchcase
from pathlib import Path

package = Path(__file__).parents[1]
theirs = Path(sys.argv[1]) / "mlir-c"


def functions(header):
    text = re.sub(r"//.*|/\*(?s:.*?)\*/", "", header.read_text())
    return set(re.findall(r"\b(mlir\w+)\s*\(", text))


page = (package.parents[1] / "docs/c-api.md").read_text()
table = page.split("## What is absent")[1].split("\n## ")[0]
listed = [word.replace("…", "*") for word in re.findall(r"`([^`]+)`", table)]

ours = functions(package / "include/dialect_registry/mlir.h")
present, absent = set(ours), set()
for header in theirs.rglob("*.h"):
    name = str(header.relative_to(theirs))
    if (package / "include/mlir-c" / name).exists():
        present.add(name)
        absent |= functions(header) - ours
    # The page says in words that the other dialects are absent.
    elif not name.startswith("Dialect/"):
        absent.add(name)

faults = [
    f"{name} is absent, and the page does not say so"
    for name in sorted(absent)
    if not any(fnmatchcase(name, pattern) for pattern in listed)
]
for pattern in listed:
    faults += [
        f"{name} is listed, but we have it" for name in present if fnmatchcase(name, pattern)
    ]
    if not any(fnmatchcase(name, pattern) for name in absent):
        faults.append(f"{pattern} is listed, but MLIR has nothing of that name")
sys.exit("\n".join(faults) or None)
