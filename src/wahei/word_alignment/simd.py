"""Vectors of `LANE_COUNT` float32 values for numba kernels, with `+` and `*`.

LLVM vectorizes a loop only from about 32 iterations on, and most sentences are shorter. `load` and `store`
check no bounds, so a row needs `LANE_COUNT` elements of padding. LLVM lowers these vectors for any processor.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, overload, register_model

from wahei.word_alignment.jit import define_intrinsic

LANE_COUNT = 8

_INT32 = ir.IntType(32)
_IR_VECTOR = ir.VectorType(ir.FloatType(), LANE_COUNT)
_IR_INDICES = ir.VectorType(_INT32, LANE_COUNT)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32_vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _IR_VECTOR)


_VECTOR = _VectorType()


def _get_pointer(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Return the address of `matrix[row, column]`, from the first three `values`."""
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], matrix, values[1:3])
    return builder.bitcast(pointer, _IR_VECTOR.as_pointer())


def _is_matrix(numba_type: Any) -> bool:
    return numba_type == types.float32[:, ::1]


def _splat_scalar(builder: Any, scalar: Any, vector_type: Any) -> Any:
    vector = builder.insert_element(vector_type(None), scalar, _INT32(0))
    return builder.shuffle_vector(vector, vector, _IR_INDICES(None))


@define_intrinsic
def load(typing_context: Any, matrix: Any, row: Any, column: Any) -> Any:
    """Return `matrix[row, column:column + LANE_COUNT]`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_get_pointer(context, builder, signature, values), align=4, typ=_IR_VECTOR)

    return (_VECTOR(matrix, types.intp, types.intp), generate) if _is_matrix(matrix) else None


@define_intrinsic
def store(typing_context: Any, matrix: Any, row: Any, column: Any, vector: Any) -> Any:
    """Set `matrix[row, column:column + LANE_COUNT]` to `vector`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _get_pointer(context, builder, signature, values), align=4)

    return (types.void(matrix, types.intp, types.intp, _VECTOR), generate) if _is_matrix(matrix) else None


@define_intrinsic
def broadcast(typing_context: Any, scalar: Any) -> Any:
    """Return a vector with `scalar` in every lane."""
    return _VECTOR(types.float32), lambda _, builder, signature, values: _splat_scalar(
        builder, values[0], _IR_VECTOR
    )


@define_intrinsic
def keep_first(typing_context: Any, vector: Any, count: Any) -> Any:
    """Return `vector` with zeros after its first `count` lanes."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        mask = builder.icmp_signed(
            "<", _IR_INDICES(list(range(LANE_COUNT))), _splat_scalar(builder, values[1], _IR_INDICES)
        )
        return builder.select(mask, values[0], _IR_VECTOR(None))

    return _VECTOR(_VECTOR, types.int32), generate


@define_intrinsic
def sum_lanes(typing_context: Any, vector: Any) -> Any:
    """Return the sum of the lanes of `vector`, in a fixed order."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        total, shift = values[0], LANE_COUNT
        while shift := shift // 2:
            order = _IR_INDICES([(lane + shift) % LANE_COUNT for lane in range(LANE_COUNT)])
            total = builder.fadd(total, builder.shuffle_vector(total, total, order))
        return builder.extract_element(total, _INT32(0))

    return types.float32(_VECTOR), generate


def _define_operator(function: Any, instruction: str) -> None:
    @define_intrinsic
    def apply(typing_context: Any, left: Any, right: Any) -> Any:
        return _VECTOR(_VECTOR, _VECTOR), lambda _, builder, signature, values: getattr(builder, instruction)(
            *values
        )

    @overload(function)
    def select_implementation(left, right):  # type: ignore[no-untyped-def]
        return (lambda left, right: apply(left, right)) if left == right == _VECTOR else None


_define_operator(operator.add, "fadd")
_define_operator(operator.mul, "fmul")
