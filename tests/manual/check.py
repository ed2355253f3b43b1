#!/usr/bin/env python3
"""Check the links in the README and under docs/, and run their snippets.

    check.py [--slow] [PAGE...]

How a block is checked depends on its opening line:

    rust, python   by the doctests and by bindings/python/tests/test_docs.py
    sh             run here; it must succeed
    sh slow        likewise, with --slow only
    text           the output of the block just above it, which may then fail
    c hello.c      saved under that name, which a command on the page must mention

Commands run in a scratch folder that has links to the repository and a copy of files/. They find
dialect-opt on PATH, or else in target/release. bin/cargo keeps their builds unoptimized.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BLOCK = re.compile(
    r"^```(?P<info>[^`\n]*)\n(?P<body>.*?)^```\n(?:\n```text\n(?P<shown>.*?)^```\n)?", re.M | re.S
)
# What CI runs anyway.
STEPS = set(re.findall(r"^step (.*)", (ROOT / ".ci/run").read_text(), re.M))


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def broken_links(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            yield f"{link} does not exist"
        elif anchor:
            headings = re.findall(r"^#+ (.*)", prose(target), re.M)
            if anchor not in (
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ):
                yield f"{link} names no heading"


def prepare(folder: Path, slow: bool) -> dict[str, str]:
    """Fills the scratch folder, and returns the environment for commands."""
    shutil.copytree(HERE / "files", folder)
    for entry in ROOT.iterdir():
        (folder / entry.name).symlink_to(entry)
    if slow:
        venv.create(folder / "venv", with_pip=True)
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    return {
        "CARGO_HOME": str(Path.home() / ".cargo"),
        "RUSTUP_HOME": str(Path.home() / ".rustup"),
        **os.environ,
        "CARGO_TARGET_DIR": str(target),
        "CARGO_INSTALL_ROOT": str(folder),
        "MATURIN_PEP517_ARGS": "--profile dev",
        "PATH": f"{HERE}/bin:{folder}/venv/bin:{os.environ['PATH']}:{target}/release",
        "REAL_CARGO": shutil.which("cargo") or "cargo",
    }


def failing_snippets(page: Path, folder: Path, slow: bool) -> Iterator[str]:
    environment = prepare(folder, slow)
    blocks = list(BLOCK.finditer(page.read_text()))
    commands = "".join(block["body"] for block in blocks if block["info"].startswith("sh"))
    for block in blocks:
        match re.split("[ ,]", block["info"]):
            case ["rust", *_] if (
                f'include_str!("../{page.relative_to(ROOT)}")' in (ROOT / "src/lib.rs").read_text()
            ):
                pass
            case ["python"] if page.name.startswith("python"):
                pass
            case ["sh", "slow"] if not slow:
                print(f"  left for --slow: {block['body'].splitlines()[0]}")
            case ["sh"] | ["sh", "slow"]:
                script = "\n".join(line for line in block["body"].splitlines() if line not in STEPS)
                script = re.sub(r"\bURL\b", ROOT.as_uri(), script).replace("$HOME", str(folder))
                command = ["bash", "-euo", "pipefail", "-c", f"exec </dev/null 2>&1\n{script}"]
                done = subprocess.run(
                    command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
                )
                if not (done.stdout == block["shown"] if block["shown"] else done.returncode == 0):
                    yield f"this exited with {done.returncode}:\n{script}\nand printed:\n{done.stdout}"
            case [_, name] if name in commands:
                (folder / name).write_text(block["body"])
            case _:
                yield f"nothing runs the block ```{block['info']}\n{block['body']}"


def main() -> int:
    named = [Path(argument).resolve() for argument in sys.argv[1:] if argument != "--slow"]
    failed = False
    for page in named or [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        print(page.name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for fault in (
                *broken_links(page),
                *failing_snippets(page, Path(scratch, "work"), "--slow" in sys.argv),
            ):
                print(f"error: {page.name}: {fault}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
