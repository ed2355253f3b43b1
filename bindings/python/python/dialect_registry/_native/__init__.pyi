# ruff: noqa: F403
# The stub of the native module, in one file for each subject.

from ._affine import *
from ._attributes import *
from ._attributes import _DenseArrayAttr as _DenseArrayAttr
from ._context import *
from ._define import *
from ._diagnostics import *
from ._location import *
from ._operations import *
from ._operations import _OperationBase as _OperationBase
from ._passes import *
from ._types import *

__version__: str
