"""Errors for which MLIR raises `RuntimeError`. They are that, and the class that fits them."""


class WrongClassError(TypeError, RuntimeError):
    """An item of a list is not of the class that the call needs."""


class WrongValueError(ValueError, RuntimeError):
    """An argument is of the right class, but the call cannot use it."""
