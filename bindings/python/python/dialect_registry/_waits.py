"""Finds the threads that wait for each other in Python, for the check on deadlocks."""

import sys
import threading
from traceback import walk_stack


def joins() -> list[tuple[int, int]]:
    """Pairs of a thread and the one whose end, or whose future, it awaits with no timeout."""
    # Without the GIL, reading the variables of another thread can crash the interpreter.
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        return []
    awaited, runners = [], {id(thread): thread.ident for thread in threading.enumerate()}
    for thread, top in sys._current_frames().items():
        for frame, _ in walk_stack(top):
            match frame.f_globals.get("__name__"), frame.f_code.co_qualname:
                case ("threading", "Thread.join") | (
                    "concurrent.futures._base",
                    "Future.result" | "Future.exception",
                ):
                    if frame.f_locals.get("timeout") is None:
                        awaited.append((thread, frame.f_locals.get("self")))
                case "concurrent.futures.thread", "_WorkItem.run":
                    future = getattr(frame.f_locals.get("self"), "future", None)
                    if future and future.running():
                        runners[id(future)] = thread
    return [(thread, runner) for thread, what in awaited if (runner := runners.get(id(what)))]
