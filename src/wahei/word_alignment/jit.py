"""The numba decorators of this package."""

from collections.abc import Callable
from typing import Any

import numba
from numba.extending import intrinsic

_OPTIONS: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
_INLINE_OPTIONS: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}

Decorator = Callable[[Callable[..., Any]], Any]

compile_kernel: Decorator = numba.njit(**_OPTIONS)
# Unless it is inlined, a fastmath callee rounds differently when just compiled and when cached.
compile_inline: Decorator = numba.njit(**_OPTIONS, **_INLINE_OPTIONS)
define_intrinsic: Decorator = intrinsic
