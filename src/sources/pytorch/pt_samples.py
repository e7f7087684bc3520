"""PyTorch's own sample inputs for a function, with a dtype and on a device."""

import contextlib
import functools
import inspect
import itertools
import random
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy
import torch
from pt_opinfo import OpInfo, dtype_name

# Larger ones test speed or precision, and some take many seconds in half precision.
MAX_ELEMENTS = 10_000


@dataclass
class Sample:
    """One call of a function."""

    entry: OpInfo
    dtype: torch.dtype
    args: tuple[Any, ...]
    kwargs: dict[str, Any]

    def call(self) -> Any:
        return self.entry.op(*self.args, **self.kwargs)

    @functools.cached_property
    def tensors(self) -> list[torch.Tensor]:
        return tensors_in((self.args, self.kwargs))

    def has_dtype(self) -> bool:
        """Whether it computes in its dtype, and not in one that an argument asks for."""
        if self.kwargs.get("dtype") is not None:
            return self.kwargs["dtype"] is self.dtype
        return any(tensor.dtype == self.dtype for tensor in self.tensors)

    def has_data(self) -> bool:
        return any(tensor.numel() > 1 for tensor in self.tensors)

    def is_ordinary(self) -> bool:
        """An empty or one-element input often gets by without reaching the kernel."""
        sizes = [tensor.numel() for tensor in self.tensors]
        if not self.has_data():
            return all(sizes)
        # `dtype=` converts the data, so the kernel may see another dtype than with the plain call.
        is_converted = self.kwargs.get("dtype") is not None
        return all(sizes) and sizes[0] > 1 and max(sizes) <= MAX_ELEMENTS and not is_converted

    def cast(self, dtype: torch.dtype) -> "Sample":
        """The same call with another dtype."""

        def convert(value: Any) -> Any:
            if isinstance(value, torch.Tensor) and value.dtype == self.dtype:
                wants_grad = value.requires_grad and is_differentiable(dtype)
                return value.detach().to(dtype, copy=True).requires_grad_(wants_grad)
            return dtype if value is self.dtype else value

        return replace(self._mapped(convert), dtype=dtype)

    def moved(self, device: str) -> "Sample":
        """The same call on another device."""

        def convert(value: Any) -> Any:
            if isinstance(value, torch.Tensor):
                return value.detach().to(device).requires_grad_(value.requires_grad)
            return value

        moved = self._mapped(convert)
        if "device" in moved.kwargs:
            moved.kwargs["device"] = device
        return moved

    def simplified(self) -> list["Sample"]:
        """The call without its keywords, and with its leading tensors alone."""
        tensors = itertools.takewhile(lambda each: isinstance(each, torch.Tensor), self.args)
        return [replace(self, kwargs={}), replace(self, args=tuple(tensors), kwargs={})]

    def with_small_numbers(self) -> "Sample":
        """The call with no number among its arguments that a bool cannot hold."""
        args = (min(each, 1) if type(each) is int else each for each in self.args)
        return replace(self, args=tuple(args))

    def _mapped(self, convert: Callable[[Any], Any]) -> "Sample":
        return replace(self, args=_map(convert, self.args), kwargs=_map(convert, self.kwargs))

    def fingerprint(self) -> str:
        """What tells this call from others, whatever its dtype, device and data."""
        kwargs = {name: value for name, value in self.kwargs.items() if name != "device"}
        outline = repr((self.entry.variant_test_name, _map(_outline, (self.args, kwargs))))
        return f"{zlib.crc32(outline.encode()) % 16**5:05x}"

    def options(self) -> set[tuple[str, str]]:
        """Its arguments that are simple values, and no tensors."""
        settings = self.settings().items()
        return {(name, text) for name, text in settings if not text.endswith("tensor")}

    def settings(self) -> dict[str, str]:
        """Its simple arguments by name, as they would be written."""
        named = dict(zip(_parameter_names(self.entry.op), self.args, strict=False)) | self.kwargs
        written = {name: _written(value) for name, value in named.items() if name != "device"}
        if self.kwargs.get("dtype") is self.dtype:
            # Dtypes that fail alike get one footnote, and so can share a row.
            written["dtype"] = "…"
        return {name: text for name, text in written.items() if text is not None}


def is_differentiable(dtype: torch.dtype) -> bool:
    return bool(dtype.is_floating_point or dtype.is_complex)


def generate(entry: OpInfo, dtype: torch.dtype, device: str, grad: bool = True) -> list[Sample]:
    """The entry's samples that have `dtype`. It raises if they cannot all be made."""
    torch.default_generator.manual_seed(0)
    if device != "cpu":
        getattr(getattr(torch, device, None), "manual_seed", lambda _: None)(0)
    random.seed(0)
    numpy.random.seed(0)
    # `sample_inputs` does the same, but searches the stack and seeds every device for each sample.
    inputs = entry.sample_inputs_func(entry, device, dtype, grad and is_differentiable(dtype))
    samples = [Sample(entry, dtype, (each.input, *each.args), each.kwargs) for each in inputs]
    samples = [sample for sample in samples if sample.has_dtype()]
    if entry.supports_autograd and dtype.is_floating_point and dtype.itemsize == 1:
        # For these dtypes the generators ignore that gradients are wanted.
        for sample in samples:
            for tensor in sample.tensors[:1]:
                tensor.requires_grad_(tensor.dtype == dtype)
    return samples


def tensors_in(value: Any) -> list[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        return [value]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in tensors_in(item)]
    return []


def _map(convert: Callable[[Any], Any], value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(_map(convert, item) for item in value)
    if isinstance(value, dict):
        return {name: _map(convert, item) for name, item in value.items()}
    return convert(value)


def _outline(value: Any) -> Any:
    if isinstance(value, torch.Tensor):
        return value.shape
    if isinstance(value, bool | int | float | complex | str | slice | torch.Size | None):
        return value
    return type(value).__name__


def _written(value: Any) -> str | None:
    if isinstance(value, torch.Tensor):
        return f"a {value.dim()}-D tensor"
    if isinstance(value, torch.dtype):
        return dtype_name(value)
    return repr(value) if isinstance(value, bool | int | float | str | None) else None


@functools.cache
def _parameter_names(function: Callable[..., Any]) -> list[str]:
    """A function in C++ has no signature, but PyTorch keeps a stand-in that has."""
    function = torch.overrides.get_testing_overrides().get(function, function)
    with contextlib.suppress(TypeError, ValueError):
        return list(_positional(inspect.signature(function)))
    return []


def _positional(signature: inspect.Signature) -> Iterator[str]:
    for parameter in signature.parameters.values():
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            return
        yield parameter.name
