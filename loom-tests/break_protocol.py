#!/usr/bin/env python3
"""Break the protocol on purpose, one way at a time, and list the models that notice.

It works on a copy of the source. It fails if a break goes unnoticed or a model never fails.
Arguments choose the breaks whose names contain them.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Name: (file under src, text, replacement).
BREAKS: dict[str, tuple[str, str, str]] = {
    "waiters run the callback too": ("context/slots.rs", "waits::wait_for(theirs, &job, &signal)?;", "return run();"),
    "waiters never woken": ("context/slots.rs", "signal.raise();", ""),
    "one waiter woken": ("context/waits.rs", "notify_all()", "notify_one()"),
    "failure keeps the claim": ("context/slots.rs", "None => self.slots.0.remove(self.job).map(|(_, slot)| slot),", "None => None,"),
    "no cycle check": ("context/waits.rs", "waits.push(ours);", ""),
    "commit without the lock": ("context/transaction.rs", "let mut remembered = self.lock_commit();", "let mut remembered = std::mem::take(&mut *self.lock_commit());"),
    "commit a stale plan": ("context/transaction.rs", "if Arc::ptr_eq(&base, &current)", "if true"),
    "no second pass for new extensions": ("context/transaction.rs", "Err(Stop::NotRun) => {}", "Err(Stop::NotRun) => return Ok(()),"),
    "dependencies left out": ("context/plan.rs", "for dependency in built.definition.dependencies() {", "for dependency in built.definition.dependencies().iter().take(0) {"),
    "answers never forgotten": ("context/transaction.rs", "remembered.forget(self, namespace)", "()"),
    "answers forgotten after the store": ("context/transaction.rs", "change.outdated.iter()", "self.shared().loading.snapshot.store(Arc::clone(&change.snapshot)); change.outdated.iter()"),
    "answers cached without the lock": ("context/query.rs", "let mut remembered = context.lock_commit();", "context.lock_commit().note(self.kind, self.name); let mut remembered = super::Remembered::default();"),
    "a dialect is cached before it has a name": ("context/query.rs", "context.loaded_by_name(namespace);", ""),
    "a new dialect outdates nothing": ("context/plan.rs", "outdated.push(hash_text(namespace));", ""),
    "a no is not settled": ("context/query.rs", "if snapshot.needed_to_settle(namespace).is_empty() {", "if snapshot.dialect(namespace).is_some() || snapshot.available.dialect(namespace).is_none() {"),
    "the owner is not loaded": ("context/query.rs", "&& resolved.standing == Standing::Declared", "&& false"),
    "entry published relaxed": ("sync/table.rs", "entry.store(entry, Ordering::Release)", "entry.store(entry, Ordering::Relaxed)"),
    "array published relaxed": ("sync/latest.rs", "current.store(self.node, Ordering::Release)", "current.store(self.node, Ordering::Relaxed)"),
    "no second look before inserting": ("sync/table.rs", "if let Some(entry) = self.find(hash, matches) {", "if let Some(entry) = self.find(hash, matches).filter(|_| false) {"),
    "a batch shares the gate": ("registry/dialect_registry.rs", "let _shared = unpoisoned(self.gate.read());", ""),
    "frozen registry never refreshed": ("registry/dialect_registry.rs", "&& *changes == self.changes.load(Ordering::Acquire)", ""),
    "interned node published relaxed": ("ir/uniquer/interner.rs", "compare_exchange(0, slot, Ordering::Release,", "compare_exchange(0, slot, Ordering::Relaxed,"),
    "interning loser keeps its own node": ("ir/uniquer/interner.rs", "return winner;", "return node;"),
    "interning does not look again": ("ir/uniquer/interner.rs", "Ok(node) => return node,", "Ok(_) => return make(&lane.allocator),"),
    "interner grows beside insertions": ("ir/uniquer/interner.rs", "let _no_insertions = self.lanes.each_ref().map(|lane| lock(lane));", ""),
    "interner grows empty": ("ir/uniquer/interner.rs", "if !node.is_null()", "if false"),
}  # fmt: skip


def build(copy: Path) -> list[str]:
    """Compile the models, and give the command that runs them."""
    command = ["cargo", "test", "--quiet", "--manifest-path", str(copy / "loom-tests/Cargo.toml"), "--"]
    subprocess.run([*command, "--list"], check=True, capture_output=True)
    return command


def passes(command: list[str], model: str) -> bool:
    """Each model has its own process, because loom may abort when one fails."""
    return subprocess.run([*command, "--exact", model], capture_output=True, check=False).returncode == 0


def main() -> int:
    os.environ["CARGO_TARGET_DIR"] = str(ROOT / "loom-tests/target/broken")
    os.environ["CARGO_PROFILE_DEV_DEBUG"] = "false"
    chosen = [name for name in BREAKS if all(word in name for word in sys.argv[1:])]
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("src", "loom-tests"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("target"))
        listing = subprocess.check_output([*build(copy), "--list"], text=True, stderr=subprocess.DEVNULL)
        models = [line.removesuffix(": test") for line in listing.splitlines() if line.endswith(": test")]
        never_failed, unnoticed = set(models), []
        for name in chosen:
            file, text, replacement = BREAKS[name]
            path = copy / "src" / file
            original = path.read_text()
            if text not in original:
                sys.exit(f"{name}: src/{file} no longer has `{text}`")
            path.write_text(original.replace(text, replacement))
            command = build(copy)
            failed = [model for model in models if not passes(command, model)]
            path.write_text(original)
            print(f"{name}: caught by {len(failed)}", *failed[:2], sep="\n    ", flush=True)
            never_failed -= set(failed)
            unnoticed += [] if failed else [name]
    if len(chosen) < len(BREAKS):
        never_failed.clear()
    print("breaks that no model noticed:", unnoticed, "\nmodels that no break failed:", sorted(never_failed))
    return int(bool(unnoticed or never_failed))


if __name__ == "__main__":
    sys.exit(main())
