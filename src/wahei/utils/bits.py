"""A population count for numba kernels, which cannot call `np.bitwise_count`."""

from typing import Any

from numba.extending import intrinsic


def _generate_bit_count(typing_context: Any, value_type: Any) -> Any:
    return value_type(value_type), lambda context, builder, signature, values: builder.ctpop(values[0])


count_bits: Any = intrinsic(_generate_bit_count)
