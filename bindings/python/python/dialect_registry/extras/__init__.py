"""Shorthands for building IR, as in `mlir.extras`."""
