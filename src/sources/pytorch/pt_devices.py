"""The devices that this PyTorch was built for, and those that this machine has."""

import os

import torch


def built_devices() -> list[str]:
    """Those of PyTorch's own devices whose kernels are in this build."""
    is_built = {
        "cpu": True,
        "cuda": torch.backends.cuda.is_built(),
        "mps": torch.backends.mps.is_built(),
        "xpu": torch.xpu._is_compiled(),
    }
    return [device for device, built in is_built.items() if built]


def present_devices(asked: list[str]) -> list[str]:
    """The devices that can be run on. Those that were `asked` for must be among them."""
    usual = ["cpu", "cuda", "mps", "xpu", torch._C._get_privateuse1_backend_name()]
    present = [device for device in usual if _says_it_is_available(device)]
    return present + [device for device in asked if device not in present and works(device)]


def _says_it_is_available(device: str) -> bool:
    is_available = getattr(getattr(torch, device, None), "is_available", None)
    return is_available is not None and is_available() and works(device) and _computes(device)


def _computes(device: str) -> bool:
    """A GPU that this build has no code for still copies. Another back end may just lack `add`."""
    try:
        return device not in built_devices() or bool((torch.ones(1).to(device) + 1).item() == 2)
    except RuntimeError:
        return False


def works(device: str) -> bool:
    """Whether data gets to the device and back."""
    try:
        return bool(torch.ones(2).to(device).cpu().tolist() == [1, 1])
    except Exception:  # noqa: BLE001 - each back end fails in its own way
        return False


def wait_for(device: str) -> None:
    """Raises the errors of the kernels that are still running."""
    synchronize = getattr(getattr(torch, device, None), "synchronize", None)
    if synchronize is not None:
        synchronize()


def require_health(device: str) -> None:
    """Crashes if a failure broke the device, as an assertion in a CUDA kernel does for good."""
    if device != "cpu" and not works(device):
        os.abort()


def dispatch_key(device: str) -> str:
    """The dispatcher's name for a device. That of a renamed back end stays `PrivateUse1`."""
    return str(torch._C._dispatch_key_for_device(device))


def has_fallback(device: str) -> bool:
    """Whether something is registered for all the ops that have no kernel on the device."""
    if device == "mps":
        # It has one, but that only raises unless PYTORCH_ENABLE_MPS_FALLBACK is set.
        return False
    key = torch._C._dispatch_key_parse(dispatch_key(device))
    return bool(torch._C._dispatch_has_backend_fallback(key))
