#!/usr/bin/env python3
"""Break the protocol on purpose, one way at a time, and list the models that notice.

It works on a copy of the source. It fails if a break goes unnoticed or a model never fails.
Arguments choose the breaks whose names contain them.
"""

import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Name: (file under src/core, text, replacement).
BREAKS: dict[str, tuple[str, str, str]] = {
    # Claims and turns.
    "waiters run the callback too": ("store/claims.rs", "waits::wait_for(claim, &job(), || self.wait_for(hash))?;", "return run();"),
    "no second look under the claim": ("store/claims.rs", "find().map_or_else(|| waits::holding", "None.map_or_else(|| waits::holding"),
    "waiters never woken": ("sync/monitor.rs", "self.changed.notify_all();", ""),
    "one waiter woken": ("sync/monitor.rs", "notify_all()", "notify_one()"),
    "no cycle check": ("store/waits.rs", "waits.push(Arc::clone(&ours));", ""),
    "a wait is recorded after its check": ("store/waits.rs", "waits.push(Arc::clone(&ours));", "drop(waits); lock(&WAITS).push(Arc::clone(&ours));"),
    "appends take no turns": ("store/append.rs", "let _turns = Turns::take(&mut wanted);", "drop(Turns::take(&mut wanted));"),
    "appended products are found by key": ("store/instance.rs", "extension.watchers().filter(|_| !is_in_base)", "extension.watchers().filter(|_| false)"),
    "forks share no appended dialect": ("store/family.rs", "Entry::Occupied(entry) => Arc::clone(entry.get()),", "Entry::Occupied(_) => Instance::new(self.next_number(), None),"),
    "a failure is retried in silence": ("store/plan.rs", "&& !plan.has_met_an_append() =>", "&& false =>"),
    # Plans.
    "dependencies left out": ("store/load.rs", "in known.definition.dependencies() {", "in known.definition.dependencies().iter().take(0) {"),
    "a load completes no joint extension": ("store/load.rs", "self.joint.extend((goal == Progress::Loaded)", "self.joint.extend((false)"),
    "a loaded dialect counts as settled": ("store/load.rs", "if joints.is_empty() && goal", "if goal"),
    "a nested extension is applied again": ("store/apply.rs", "layer_of(&source.extension).is_some() {", "layer_of(&source.extension).is_some_and(|layer| !layer.is_nested) {"),
    "an error from two sides of an append stands": ("store/plan.rs", " && !plan.has_met_an_append()", ""),
    "an append leaves unloaded dialects unchecked": ("store/append.rs", "if !draft.before.has_dialect() ||", "if draft.before.progress() < Progress::Loaded ||"),
    "a new dialect completes no joint extension": ("store/append.rs", ".filter(|it| it.extension.is_joint())", ".filter(|_| false)"),
    "an append reaches no dialect that is being appended": ("store/append.rs", "self.drafts[every].change.status.appends += 1;", ""),
    # Commits and snapshots.
    "commit a stale plan": ("store/commit.rs", "&states[at].insert((cell, cell.lock())).1.record)", "&states[at].insert((cell, cell.lock())).1.record) || true"),
    "commit without checking what was only read": ("store/commit.rs", "cell.lock())).1.record)", "cell.lock())).1.record) || !self.drafts[at].is_changed()"),
    "cells locked in any order": ("store/commit.rs", "order.sort_unstable();", ""),
    "answers never hidden": ("store/commit.rs", "self.store.hide_outdated(&draft, state);", ""),
    "an unsettled dialect keeps its answers": ("store/commit.rs", "if (was_settled && change", "if (false && change"),
    "flags set in the first pass": ("store/commit.rs", "replaced.extend(draft.write_to(&mut state.record));", "replaced.extend(draft.write_to(&mut state.record)); cell.publish(&state.record);"),
    "a commit holds no lane": ("store/commit.rs", "changes.note(&mut lane, cell);", "changes.note(&mut lane, cell); drop(lane); lane = changes.enter();"),
    "the snapshot is never stale": ("store/snapshot.rs", "self.is_stale.store(true, Ordering::Relaxed);", ""),
    "the snapshot is fresh before it is stored": ("store/snapshot.rs", "old = self.latest.load_full();", "old = self.latest.load_full(); self.is_stale.store(false, Ordering::Release);"),
    # Questions.
    "an absent flag is not confirmed": ("store/cell.rs", "holds(&self.lock().record)", "false"),
    "an answer is shown after its lock": ("store/names.rs", "        state.show(answer_slot, answer);", "        drop(state); self.cell(namespace).lock().show(answer_slot, answer);"),
    "a question inside a callback loads nothing": ("store/names.rs", "if state.record.progress() < Progress::Settled {", "if state.record.progress() < Progress::Settled && super::in_callback() { break (Answer::bare(Membership::Declared), state); } else if state.record.progress() < Progress::Settled {"),
    "a name is not looked for under the lock": ("store/names.rs", "if let Some(entry) = state.find_name(hash, kind, text) {", "if let Some(entry) = state.find_name(hash, kind, text).filter(|_| false) {"),
    "a stray is not looked for under the lock": ("store/names.rs", "let found = self.find_indexed(hash, kind, text);", "let found = None;"),
    "a stray is added after its dialect": ("store/names.rs", "cell.is_none_or(|cell| !cell.shows_dialect()).then_some(strays)", "Some(strays)"),
    "a listing is not checked against appends": ("context/inspect.rs", "Arc::ptr_eq(record, ", "true || Arc::ptr_eq(record, "),
    "the owner is not loaded": ("context/query.rs", ".filter(|_| may_have_it)", ".filter(|_| false)"),
    "the owner is asked about an old answer": ("context/query.rs", "if std::ptr::eq(answer, self.answer_slot.get()) {", "if true {"),
    "an error lists the dialect that it misses": ("context/loading.rs", "true => self.load_by_name(namespace),", "true => Err(snapshot.unknown_dialect(namespace)),"),
    # The table.
    "entry published relaxed": ("sync/table.rs", "raw, Ordering::Release, Ordering::Acquire", "raw, Ordering::Relaxed, Ordering::Relaxed"),
    "array published relaxed": ("sync/table.rs", "self.shortcut.store(shortcut, Ordering::Release);", "self.shortcut.store(shortcut, Ordering::Relaxed);"),
    "writers get the new array before readers": ("sync/table.rs", "self.shortcut.store(shortcut, Ordering::Release);\n        self.array.set(new);", "self.array.set(new); self.shortcut.store(shortcut, Ordering::Release);"),
    "the table grows without seals": ("sync/table.rs", "let seal = without_provenance_mut(SEALED);", "let seal = null_mut();"),
    "the loser of a slot does not compare": ("sync/table.rs", "if matches(theirs) {", "if false {"),
    # The registry.
    "a batch shares the gate": ("registry/dialect_registry.rs", "let shared = unpoisoned(self.gate.read());", "let shared = ();"),
    "frozen registry never refreshed": ("registry/dialect_registry.rs", "&& *version == self.version()", ""),
    "a dialect shows before it is counted": ("registry/dialect_registry.rs", "announce();\n            slot.insert(());", "slot.insert(()); announce();"),
    "a frozen registry takes a later version": ("registry/dialect_registry.rs", ".frozen = Some((version,", ".frozen = Some((self.version(),"),
    "a lone extension hides a dialect": ("registry/dialect_registry.rs", "self.first_extension.get().filter(|_| self.changes.load(Ordering::Acquire) == 0)", "(self.changes.load(Ordering::Acquire) == 0).then(|| self.first_extension.get())?"),
    # The uniquer.
    "interned node published relaxed": ("../ir/uniquer/interner.rs", "compare_exchange(0, slot, Ordering::Release,", "compare_exchange(0, slot, Ordering::Relaxed,"),
    "interning loser keeps its own node": ("../ir/uniquer/interner.rs", "return winner;", "return node;"),
    "interning does not look again": ("../ir/uniquer/interner.rs", "Ok(node) => return node,", "Ok(_) => return make(&lane.allocator),"),
    "interner grows beside insertions": ("../ir/uniquer/interner.rs", "let _no_insertions = self.lanes.each_ref().map(|lane| lock(lane));", ""),
    "interner grows empty": ("../ir/uniquer/interner.rs", "if !node.is_null()", "if false"),
}  # fmt: skip


def build(copy: Path) -> str:
    """Compile the models, and give the program that runs them."""
    manifest = str(copy / "loom-tests/Cargo.toml")
    command = ["cargo", "test", "--no-run", "--message-format=json", "--manifest-path", manifest]
    messages = subprocess.run(
        command, check=True, capture_output=True, text=True
    ).stdout.splitlines()
    return next(
        program for message in messages if (program := json.loads(message).get("executable"))
    )


def passes(program: str, model: str) -> bool:
    """Each model has its own process, because loom may abort when one fails."""
    return (
        subprocess.run([program, "--exact", model], capture_output=True, check=False).returncode
        == 0
    )


def main() -> int:
    os.environ["CARGO_TARGET_DIR"] = str(ROOT / "loom-tests/target/broken")
    os.environ["CARGO_PROFILE_DEV_DEBUG"] = "false"
    os.environ["CARGO_PROFILE_DEV_OPT_LEVEL"] = "1"
    # A model has to notice by itself, and not through one of the library's own assertions.
    os.environ["CARGO_PROFILE_DEV_DEBUG_ASSERTIONS"] = "false"
    chosen = [name for name in BREAKS if all(word in name for word in sys.argv[1:])]
    for name, (file, text, _) in BREAKS.items():
        if text not in (ROOT / "src/core" / file).read_text():
            sys.exit(f"{name}: src/core/{file} no longer has `{text}`")
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for part in ("src", "loom-tests"):
            shutil.copytree(ROOT / part, copy / part, ignore=shutil.ignore_patterns("target"))
        listing = subprocess.check_output(
            [build(copy), "--list"], text=True, stderr=subprocess.DEVNULL
        )
        models = [
            line.removesuffix(": test") for line in listing.splitlines() if line.endswith(": test")
        ]
        never_failed, unnoticed = set(models), []
        for name in chosen:
            file, text, replacement = BREAKS[name]
            path = copy / "src/core" / file
            original = path.read_text()
            path.write_text(original.replace(text, replacement))
            program = build(copy)
            # Those that have yet to fail go first. Any other is needed only if none of them notices.
            failed = [model for model in sorted(never_failed) if not passes(program, model)]
            others = (
                model
                for model in models
                if model not in never_failed and not passes(program, model)
            )
            failed = failed or list(itertools.islice(others, 1))
            path.write_text(original)
            print(
                f"{name}: {'caught' if failed else 'MISSED'}", *failed[:2], sep="\n    ", flush=True
            )
            never_failed -= set(failed)
            unnoticed += [] if failed else [name]
    if len(chosen) < len(BREAKS):
        never_failed.clear()
    print(
        "breaks that no model noticed:",
        unnoticed,
        "\nmodels that no break failed:",
        sorted(never_failed),
    )
    return int(bool(unnoticed or never_failed))


if __name__ == "__main__":
    sys.exit(main())
