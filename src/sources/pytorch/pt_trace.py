"""Which of the dispatcher's ops a call reaches on a device, those inside composites included."""

import contextlib
import functools
from typing import Any

import torch
from pt_devices import dispatch_key
from pt_dispatcher import COMPOSITE_KEYS, has_kernel
from pt_samples import Sample, tensors_in
from torch.utils._python_dispatch import TorchDispatchMode


class Tracer(TorchDispatchMode):  # type: ignore[misc]
    """Sees each op that is dispatched, and looks inside those that are composites."""

    def __init__(self, device: str) -> None:
        super().__init__()
        self.device = device
        self.open_composites: list[str] = []
        # For each op, within how many composites it was at the least.
        self.depths: dict[str, int] = {}
        # The ops that got a sparse tensor, whose kernels have keys of their own.
        self.on_other_layouts: set[str] = set()

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = func.name()
        if not self._is_on_device(args, kwargs) or not torch._C._dispatch_has_kernel(name):
            return func(*args, **kwargs)
        if any(tensor.layout != torch.strided for tensor in tensors_in(args)):
            self.on_other_layouts.add(name)
        depth = len(self.open_composites)
        self.depths[name] = min(depth, self.depths.get(name, depth))
        composite = _composite_key(name, self.device)
        # Under a tracer, `detach` calls itself.
        if composite is None or name in self.open_composites:
            return func(*args, **kwargs)
        self.open_composites.append(name)
        try:
            with self:
                return func._op_dk(composite, *_with_tensors(func, args), **kwargs)
        finally:
            self.open_composites.pop()

    def _is_on_device(self, args: Any, kwargs: dict[str, Any]) -> bool:
        devices = [tensor.device for tensor in tensors_in(args)] or [kwargs.get("device")]
        return any(torch.device(device or "cpu").type == self.device for device in devices)

    def ops_without_kernel(self) -> list[str]:
        """If the call ran, the back end's fall-back served these."""
        return [
            name
            for name in self.depths
            if name not in self.on_other_layouts
            and not has_kernel(name, dispatch_key(self.device))
            and _composite_key(name, self.device) is None
        ]


def trace_forward(sample: Sample, device: str) -> Tracer:
    tracer = Tracer(device)
    # Autograd would take the composites apart before the tracer sees them.
    below_autograd = torch._C._AutoDispatchBelowAutograd()
    # A call may take another path under a tracer, and fail. What was seen until then still holds.
    with contextlib.suppress(Exception), torch.no_grad(), below_autograd, tracer:
        sample.call()
    return tracer


@functools.cache
def _composite_key(name: str, device: str) -> Any:
    """The key of the composite that serves the op on the device, if one does."""
    if has_kernel(name, dispatch_key(device)):
        return None
    keys = (key for key in COMPOSITE_KEYS if has_kernel(name, key))
    return next(map(torch._C._dispatch_key_parse, keys), None)


def _with_tensors(func: Any, args: tuple[Any, ...]) -> list[Any]:
    """A number that stands for a tensor reaches a tracer as a plain number."""
    return [
        torch.tensor(value)
        if isinstance(value, int | float | complex) and isinstance(argument.type, torch.TensorType)
        else value
        for argument, value in zip(func._schema.arguments, args, strict=False)
    ]
