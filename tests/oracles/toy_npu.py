"""A small out-of-tree back end, `npu`, whose memory is really the CPU's.

It has kernels of its own for `add`, `abs` and `mm`. With TOY_FALLBACK set, the other ops go to the
CPU. It has no float64. With TOY_FAULTS set, `add` runs out of memory for float16, and a tensor of
int16 breaks the device for good.
"""

import functools
import os
import warnings
from typing import Any

import torch
from torch.utils import _pytree as pytree
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

_setup_privateuseone_for_python_backend("npu")

NPU = torch.device("npu:0")
aten = torch.ops.aten
kernels = torch.library.Library("aten", "IMPL")
faults: set[str] = set()
fallbacks = torch.library.Library("_", "IMPL")


def on_cpu_kernel(op: Any, *args: Any, **kwargs: Any) -> Any:
    """The CPU's kernels for views touch no data, so they serve any device."""
    return op._op_dk(torch._C.DispatchKey.CPU, *args, **kwargs)


def point_at(target: torch.Tensor, source: torch.Tensor) -> torch.Tensor:
    """Makes `target` show the memory of `source`, which is on the other device."""
    memory = source.untyped_storage()
    storage = torch._C._construct_storage_from_data_pointer(
        memory.data_ptr(), target.device, memory.nbytes()
    )
    storage.owner = memory
    layout = source.storage_offset(), source.shape, source.stride()
    on_cpu_kernel(aten.set_.source_Storage_storage_offset, target, storage, *layout)
    torch._C._set_conj(target, source.is_conj())
    return target


def to_npu(tensor: torch.Tensor) -> torch.Tensor:
    if "TOY_FAULTS" in os.environ and tensor.dtype == torch.int16:
        faults.add("an assertion failed on the device")
    if faults:
        raise RuntimeError(*faults)
    if tensor.dtype == torch.float64:
        raise TypeError("the NPU has no float64")
    return point_at(torch._C._acc.create_empty_tensor((0,), tensor.dtype), tensor)


def to_cpu(value: Any) -> Any:
    if isinstance(value, torch.Tensor) and value.device == NPU:
        return point_at(torch.empty(0, dtype=value.dtype), value)
    return torch.device("cpu") if isinstance(value, torch.device) else value


def through_cpu(op: Any, *args: Any, **kwargs: Any) -> Any:
    """Runs the op on the same memory. An `out=` tensor gets the result, whose size may differ."""
    arguments = op._schema.arguments
    outs = [kwargs[each.name] for each in arguments if each.is_out]
    args, kwargs = pytree.tree_map(to_cpu, (args, kwargs))
    kwargs |= {each.name: kwargs[each.name].clone() for each in arguments if each.is_out}
    result = op(*args, **kwargs)
    for out, computed in zip(outs, pytree.tree_leaves(result), strict=False):
        point_at(out, computed)
    return pytree.tree_map_only(torch.Tensor, to_npu, result)


def copy_from(source: torch.Tensor, target: torch.Tensor, non_blocking: bool = False) -> Any:
    to_cpu(target).copy_(to_cpu(source))
    return target


def resize(tensor: torch.Tensor, size: list[int], memory_format: Any = None) -> torch.Tensor:
    return point_at(tensor, to_cpu(tensor).clone().resize_(size))


def add(first: Any, second: Any, *, alpha: Any = 1, out: torch.Tensor) -> Any:
    if "TOY_FAULTS" in os.environ and out.dtype == torch.float16:
        raise torch.OutOfMemoryError("the NPU is full")
    if out.dtype not in (torch.float16, torch.float32):
        raise RuntimeError(f"the NPU cannot add {out.dtype}")
    if out.dtype == torch.float16 and alpha != 1:
        raise RuntimeError("the NPU cannot scale float16")
    return through_cpu(aten.add.out, first, second, alpha=alpha, out=out)


def mm(first: torch.Tensor, second: torch.Tensor, *, out: torch.Tensor) -> Any:
    """A fall-back that the dispatcher cannot see."""
    if first.dtype == torch.int32:
        warnings.warn("int32 is not supported, and will fall back to the CPU", stacklevel=1)
    return through_cpu(aten.mm.out, first, second, out=out)


for view in [aten.as_strided, aten.view, aten._reshape_alias, aten.unfold, aten.view_as_real]:
    kernels.impl(view.default, functools.partial(on_cpu_kernel, view.default), "PrivateUse1")
for own in [
    aten.empty.memory_format,
    aten.empty_strided.default,
    aten._local_scalar_dense.default,
    aten.abs.out,
]:
    kernels.impl(own, functools.partial(through_cpu, own), "PrivateUse1")
kernels.impl("_copy_from", copy_from, "PrivateUse1")
kernels.impl("resize_", resize, "PrivateUse1")
kernels.impl("add.out", add, "PrivateUse1")
kernels.impl("mm.out", mm, "PrivateUse1")
if "TOY_FALLBACK" in os.environ:
    fallbacks.fallback(through_cpu, "PrivateUse1")
