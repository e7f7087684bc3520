"""OpInfo, the list of functions in PyTorch's own tests, and what it declares of each."""

import functools
import importlib
import inspect
import re
import unittest
from typing import Any
from unittest import mock

import torch
from worker import Json

OpInfo = Any


def dtype_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


@functools.cache
def functions() -> dict[str, list[OpInfo]]:
    """The entries of each public function. It has several if it is tested in several forms."""
    by_name: dict[str, list[OpInfo]] = {}
    for entry in _load_entries():
        if name := _public_name(entry.name):
            by_name.setdefault(name, []).append(entry)
    return by_name


def _load_entries() -> list[OpInfo]:
    """The declarations ask about the hardware as they load, and must not hear of this machine's."""
    utils: Any = _test_module("common_utils")
    utils.MACOS_VERSION, utils.IS_APPLE_M1, utils.TEST_WITH_ROCM = 15.0, False, False
    cuda = _test_module("common_cuda")
    for name in list(vars(cuda)):
        if capability := re.fullmatch(r"SM(\d+)OrLater", name):
            setattr(cuda, name, int(capability[1]) <= 90)
    # Seeding every device for each call is slow, and some back ends cannot do it.
    helpers: Any = importlib.import_module("torch.testing._utils")
    helpers.wrapper_set_seed = lambda op, *args, **kwargs: op(*args, **kwargs)

    entries: list[OpInfo] = _test_module("common_methods_invocations").op_db
    # What is expected to fail on MPS is only defined where there is one.
    with mock.patch("torch.backends.mps.is_available", return_value=True):
        mps = importlib.reload(_test_module("common_mps"))
    mps.mps_ops_modifier(entries)
    return entries


def _test_module(name: str) -> Any:
    return importlib.import_module("torch.testing._internal." + name)


def _find(name: str) -> Any:
    """The object with a dotted name that starts with `torch`, or `None`."""
    return functools.reduce(
        lambda owner, part: getattr(owner, part, None), name.split(".")[1:], torch
    )


def _public_name(tested: str) -> str | None:
    tested = tested.removeprefix("torch.")
    if any(part.startswith("_") and not part.endswith("__") for part in tested.split(".")):
        return None
    if callable(_find(f"torch.{tested}")):
        return f"torch.{tested}"
    methods = [f"torch.Tensor.{tested}", f"torch.Tensor.{tested}_"]
    return next((method for method in methods if _find(method) is not None), None)


def describe_functions(devices: list[str]) -> list[Json]:
    """Every public function, with what is declared of it for `devices`."""
    tested = [_describe(name, entries, devices) for name, entries in sorted(functions().items())]
    known = {name for function in tested for name in [function["name"], *function["aliases"]]}
    return tested + [_describe(name, [], devices) for name in _documented() if name not in known]


def _describe(name: str, entries: list[OpInfo], devices: list[str]) -> Json:
    return {
        "name": name,
        "aliases": _aliases(name, entries) if entries else [],
        "is_documented": bool(_find(name).__doc__),
        "is_callable": callable(_find(name)),
        "kind": _kind(entries[0] if entries else None),
        "forms": [_describe_form(entry, devices) for entry in entries],
    }


def _documented() -> list[str]:
    """The documented functions on tensors, whether or not OpInfo has them."""
    ops = {re.split(r"[:.]+", name)[1] for name in torch._C._dispatch_get_all_op_names()}
    found = []
    for module in ["torch", "torch.nn.functional", "torch.linalg", "torch.special", "torch.fft"]:
        for name, function in vars(_find(module)).items():
            has_op = name in ops or f"{module.removeprefix('torch.')}_{name}" in ops
            is_layer = getattr(function, "__module__", None) == "torch.nn.functional" == module
            is_public = inspect.isroutine(function) and function.__doc__ and name == name.strip("_")
            if is_public and (has_op or is_layer):
                found.append(f"{module}.{name}")
    return sorted(found)


def _aliases(name: str, entries: list[OpInfo]) -> list[str]:
    """Its other full names: those that OpInfo lists, the function that it wraps, and methods."""
    names = [name]
    for entry in entries:
        names += ["torch." + alias.name.removeprefix("torch.") for alias in entry.aliases]
    module, _, last = name.rpartition(".")
    if module == "torch.nn.functional" and _wraps(_find(name), last):
        names.append(f"torch.{last}")
    # OpInfo lists `maximum` both as a function and as an alias of `max`.
    names = [each for each in names if _find(each) and (each == name or each not in functions())]
    methods = [each.replace("torch.", "torch.Tensor.") for each in names if each.count(".") == 1]
    names += [each for each in methods if _find(each) is not None]
    return list(dict.fromkeys(names))[1:]


def _wraps(function: Any, name: str) -> bool:
    """Whether `function` is `torch.NAME`, or calls it."""
    if not inspect.isfunction(function):
        return function is getattr(torch, name, None)
    code = inspect.getsource(function).replace(function.__doc__ or "", "")
    return bool(re.search(rf"\b(torch|_VF)\.{name}\(", code))


def _kind(entry: OpInfo) -> str:
    core = _test_module("opinfo.core")
    if isinstance(entry, core.UnaryUfuncInfo | core.BinaryUfuncInfo):
        return "elementwise"
    return "reduction" if isinstance(entry, core.ReductionOpInfo) else "other"


def _describe_form(entry: OpInfo, devices: list[str]) -> Json:
    return {
        "name": entry.variant_test_name,
        "has_backward": entry.supports_autograd,
        "devices": {device: _describe_declaration(entry, device) for device in devices},
    }


def _describe_declaration(entry: OpInfo, device: str) -> Json:
    declared = entry.supported_dtypes(device)
    rules = [rule for rule in entry.decorators if _disables_a_test(rule)]
    is_excused = any(_applies(rule, "TestCommon.test_dtypes", device) for rule in rules)
    return {
        "forward": _names(declared),
        "backward": _names(entry.supported_backward_dtypes(device)),
        "doubted": _names({dtype for dtype in declared if _is_doubted(rules, device, dtype)}),
        # This is the test that the other dtypes fail.
        "is_tested": _has_test_of_dtypes(device) and not is_excused,
    }


@functools.cache
def _has_test_of_dtypes(device: str) -> bool:
    """Whether that test runs on the device at all. Where it does, some function is excused."""
    entries = [entry for entries in functions().values() for entry in entries]
    rules = [rule for entry in entries for rule in entry.decorators if _disables_a_test(rule)]
    excused = {rule.device_type for rule in rules if rule.test_name == "test_dtypes"}
    return device in {"cpu", "cuda"} | excused


def _names(dtypes: set[torch.dtype]) -> list[str]:
    return sorted(map(dtype_name, dtypes))


def _is_doubted(rules: list[Any], device: str, dtype: torch.dtype) -> bool:
    """Whether the tests that simply run it are off for this device, and not for the CPU too."""
    return any(
        _applies(rule, test, device, dtype) and not _applies(rule, test, "cpu", dtype)
        for rule in rules
        for test in ["TestCommon.(any)", "TestConsistency.test_output_match"]
    )


def _applies(rule: Any, test: str, device: str, dtype: torch.dtype | None = None) -> bool:
    return bool(rule.is_active(*test.split("."), device, dtype, {"dtype": dtype, "device": device}))


def _disables_a_test(rule: Any) -> bool:
    """Other decorators only set tolerances, or skip by what this machine has."""
    return any(
        each in (unittest.expectedFailure, unittest.skip)
        or getattr(each, "__qualname__", "").startswith("skip.")
        for each in getattr(rule, "decorators", ())
    )
