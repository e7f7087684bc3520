"""Runs common PyTorch functions on the CPU with every ordinary dtype, forward and backward.

With `--errors`, the line of a cell where something failed also has PyTorch's message.
"""

import functools
import json
import sys
import warnings
from typing import Any

warnings.simplefilter("ignore")

import torch
from torch_calls import CALLS, Call, InputError, Inputs

DTYPES = [
    *("float16", "bfloat16", "float32", "float64"),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("complex32", "complex64", "complex128", "bool", "float8_e4m3fn", "float8_e5m2"),
]


def find(name: str) -> Any:
    """The function, or None if this PyTorch lacks it."""
    return functools.reduce(lambda at, part: getattr(at, part, None), name.split(".")[1:], torch)


def forward(function: Any, call: Call, inputs: Inputs) -> list[Any]:
    """The tensors that the call returns."""
    # Seeded each time, so that no cell depends on those before it.
    torch.default_generator.manual_seed(0)
    result = call(function, inputs)
    results = result if isinstance(result, tuple | list) else [result]
    return [each for each in results if isinstance(each, torch.Tensor)]


def attempt(function: Any, call: Call, dtype: Any) -> tuple[bool, bool | None, str]:
    """Whether the call runs, whether its backward pass does, and the error if there is one."""
    runs, backward = False, None
    try:
        forward(function, call, Inputs(dtype))
        runs = True
        if dtype.is_floating_point or dtype.is_complex:
            outputs = forward(function, call, Inputs(dtype, requires_grad=True))
            if outputs := [each for each in outputs if each.requires_grad]:
                # Cast, so that a dtype which `ones` lacks is not held against the function.
                ones = [Inputs(each.dtype).of(torch.ones(each.shape)) for each in outputs]
                backward = False
                torch.autograd.backward(outputs, ones)
                backward = True
    except InputError:
        raise
    except Exception as error:  # noqa: BLE001 (a refused dtype raises errors of many types)
        return runs, backward, f"{type(error).__name__}: {error}"
    return runs, backward, ""


def main() -> None:
    torch.set_num_threads(1)
    invalid = []
    for name, call in CALLS.items():
        if (function := find(name)) is None:
            continue
        ever_runs = False
        for dtype in DTYPES:
            try:
                runs, backward, error = attempt(function, call, getattr(torch, dtype))
            except InputError:
                continue
            ever_runs |= runs
            question = {"op": name, "device": "CPU", "attrs": {"dtype": dtype}}
            line = question | {"runs": runs, "backward": backward}
            if error and "--errors" in sys.argv:
                line["error"] = error
            print(json.dumps(line))
        if not ever_runs:
            invalid.append(name)
    if invalid:
        sys.exit(f"these calls run with no dtype, so they are invalid: {', '.join(invalid)}")


if __name__ == "__main__":
    main()
