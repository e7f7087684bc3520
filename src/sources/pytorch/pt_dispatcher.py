"""Which devices have a kernel for each of the dispatcher's ops, such as `aten::add.Tensor`."""

import re
from pathlib import Path

import torch
import torchgen
import yaml
from worker import Json

# In the order in which the dispatcher prefers them.
COMPOSITE_KEYS = [
    "CompositeExplicitAutogradNonFunctional",
    "CompositeExplicitAutograd",
    "CompositeImplicitAutograd",
]


def has_kernel(name: str, key: str) -> bool:
    """Whether one is registered for this very key. A fall-back does not count."""
    return bool(torch._C._dispatch_has_kernel_for_dispatch_key(name, key))


def overloads() -> Json:
    """The dispatch keys of each op, by the dispatcher and by `native_functions.yaml`."""
    declared = _declared()
    return {
        name: {"registered": _registered(name)} | declared.get(name, {})
        for name in torch._C._dispatch_get_all_op_names()
        if torch._C._dispatch_has_kernel(name)
    }


def _registered(name: str) -> list[str]:
    """A dump has only the op's own registrations, and none of the fall-backs."""
    return re.findall(r"^([A-Z]\w*)(?:\[alias\])?: ", torch._C._dispatch_dump(name), re.MULTILINE)


def _declared() -> dict[str, Json]:
    """The file also covers the devices that this build lacks."""
    path = Path(torchgen.__file__).parent / "packaged/ATen/native/native_functions.yaml"
    entries = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return {"aten::" + entry["func"].partition("(")[0]: _describe(entry) for entry in entries}


def _describe(entry: Json) -> Json:
    keys = [key.strip() for group in entry.get("dispatch") or {} for key in group.split(",")]
    if "ufunc_inner_loop" in entry:
        # PyTorch generates these two kernels.
        keys += ["CPU", "CUDA"]
    delegate = entry.get("structured_delegate")
    return {"declared": keys, "delegate": delegate and "aten::" + delegate}
