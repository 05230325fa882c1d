"""Passing a named tuple of arrays between compiled functions as a single pointer.

Numba passes every field of every array as an argument of its own. With hundreds of arguments,
even the smallest helper is slow to compile. The pointer vanishes once the helpers are inlined.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class Reference(types.Type):
    def __init__(self, record: types.NamedTuple) -> None:
        self.record = record
        super().__init__(name=f"Reference({record})")


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        pointer = manager.lookup(reference.record).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, field: str) -> types.Type:
        return reference.record[reference.record.fields.index(field)]


@lower_getattr_generic(Reference)
def _read_field(context: Any, builder: Any, reference: Reference, pointer: Any, field: str) -> Any:
    index = reference.record.fields.index(field)
    return builder.load(cgutils.gep_inbounds(builder, pointer, 0, index))


@intrinsic
def by_reference(typing: Any, record: Any) -> Any:
    """A stand-in with the same fields, valid until the calling kernel returns."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return cgutils.alloca_once_value(builder, arguments[0])

    return Reference(record)(record), generate
