"""Asks PyTorch and prints what it says. What the answers mean is decided in Rust."""

import importlib
import sys
import warnings

from worker import Json, require, serve

require("torch", "numpy", "expecttest", "yaml")

import torch
from pt_devices import built_devices, dispatch_key, has_fallback, present_devices
from pt_dispatcher import overloads
from pt_opinfo import describe_functions
from pt_run import run, trace

# Those of PyTorch's own modules that only `--import` brought in.
_drawn_in: list[str] = []


def start(imports: list[str]) -> None:
    """Imports the user's modules, and keeps PyTorch to one thread."""
    warnings.simplefilter("ignore")
    torch.set_warn_always(True)
    torch.set_num_threads(1)
    before = set(sys.modules)
    # As in `python -c "import acme"`, but the installed packages come first.
    sys.path.append("")
    for module in imports:
        importlib.import_module(module)
    _drawn_in.extend(name for name in sys.modules.keys() - before if name.startswith("torch."))


def build(devices: list[str]) -> Json:
    """The version, and the devices. `devices` are those that the user names."""
    return {
        "version": str(torch.__version__),
        "is_rocm": torch.version.hip is not None,
        "built": built_devices(),
        "present": [
            {"name": device, "key": dispatch_key(device), "has_fallback": has_fallback(device)}
            for device in present_devices(devices)
        ],
        "drawn_in": sorted(_drawn_in),
    }


def import_quietly(modules: list[str]) -> None:
    """Imports what can be: `sys.modules` also has names that no file stands behind."""
    for module in modules:
        try:
            importlib.import_module(module)
        except ImportError:
            continue


serve(start, build, overloads, import_quietly, describe_functions, run, trace)
