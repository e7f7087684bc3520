"""A small library of custom ops, which draws in parts of PyTorch that define ops of their own."""

import torch
import torch.ao.quantization.fx._decomposed


def double(tensor: torch.Tensor) -> torch.Tensor:
    return tensor * 2


torch.library.custom_op("toy::on_cpu", double, mutates_args=(), device_types="cpu")
torch.library.custom_op("toy::anywhere", double, mutates_args=())
