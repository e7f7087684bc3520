"""Runs a function's samples. A failure counts only if the CPU runs that call with some dtype."""

import contextlib
import functools
import re
import warnings
from dataclasses import dataclass

import torch
from pt_devices import has_fallback, require_health, wait_for
from pt_opinfo import OpInfo, functions
from pt_samples import Sample, generate, is_differentiable, tensors_in
from pt_trace import Tracer, trace_forward
from worker import Json, failure

# The first of these that a function declares is the one that others are compared with.
USUAL_DTYPES = [torch.float32, torch.float64, torch.complex64, torch.int32, torch.int64, torch.bool]
# With so many calls that are known to be valid, a failure of all samples is checked.
SECOND_OPINIONS = 4
# Tracing is slow, and most samples differ only in their shapes.
TRACED_SAMPLES = 6
# Some back ends hide their fall-back in a kernel, and only a warning tells.
FALLBACK = re.compile(r"fall(s|ing)?[ -]?back.*\bCPU\b", re.IGNORECASE)


@dataclass
class Outcome:
    sample: Sample
    error: Exception | None
    # It ran, but had too little to compute to show that the kernel takes the dtype.
    is_idle: bool = False
    warns_of_fallback: bool = False


def run(call: Json, device: str, combinations: list[dict[str, str]]) -> list[Json]:
    """For each dtype, what came of the samples of each of the function's forms."""
    results: list[Json] = []
    for combination in combinations:
        dtype = getattr(torch, combination["dtype"])
        outcomes = []
        for form in _forms(call["function"]):
            outcomes += _run_form(form, dtype, device.lower())
        results.append(_result(outcomes, device.lower()))
        # It may have broken outside a call, as while a sample was made.
        require_health(device.lower())
    return results


def _result(outcomes: list[Outcome], device: str) -> Json:
    if not outcomes:
        return {"unbuilt": "the CPU runs none of its samples"}
    if any(isinstance(each.error, torch.OutOfMemoryError | MemoryError) for each in outcomes):
        return {"unbuilt": "the device ran out of memory"}
    return {"sampled": _describe(outcomes, device)}


def trace(function: str) -> Json:
    """The ops that the function reaches on the CPU: in any sample, and in every one."""
    depths: dict[str, int] = {}
    always: set[str] | None = None
    for form in _forms(function):
        for sample in form.valid[:: 1 + len(form.valid) // TRACED_SAMPLES]:
            seen = trace_forward(sample, "cpu").depths
            always = set(seen) if always is None else always & seen.keys()
            backward = Tracer("cpu")
            _backward_fails(sample, "cpu", backward)
            for name, depth in (backward.depths | seen).items():
                depth += 0 if name in seen else 1
                depths[name] = min(depth, depths.get(name, depth))
    return {"depths": dict(sorted(depths.items())), "always": sorted(always or ())}


class Form:
    """One entry of OpInfo, and those of its samples that the CPU runs with a usual dtype."""

    def __init__(self, entry: OpInfo) -> None:
        self.entry = entry
        declared = entry.supported_dtypes("cpu")
        self.usual = next((each for each in USUAL_DTYPES if each in declared), torch.float32)
        samples: list[Sample] = []
        with contextlib.suppress(Exception):
            samples = generate(entry, self.usual, "cpu")
            # Some are only made where no gradient is wanted.
            known = {each.fingerprint() for each in samples}
            without_grad = generate(entry, self.usual, "cpu", grad=False)
            samples += [each for each in without_grad if each.fingerprint() not in known]
        ordinary = [each for each in samples if each.is_ordinary()]
        self.valid = [each for each in ordinary if _computes(each)]
        # As `item` does, which takes one element.
        self.has_only_trivia = not self.valid
        if self.has_only_trivia:
            self.valid = [each for each in samples if _attempt(each, "cpu").error is None]
        # The samples may all have an option that some dtypes lack.
        simpler = [each for first in self.valid[:1] for each in first.simplified()]
        self.simpler = [each for each in simpler if each.has_dtype() and _computes(each)]
        self.valid = self.simpler + self.valid
        self.valid_by_fingerprint = {each.fingerprint(): each for each in self.valid}

    def own_samples(self, dtype: torch.dtype, device: str) -> list[Sample]:
        """The samples that PyTorch makes for this dtype, if it can."""
        for home in dict.fromkeys([device, "cpu"]):
            with contextlib.suppress(Exception):
                made = generate(self.entry, dtype, home)
                samples = [each for each in made if each.is_ordinary() or self.has_only_trivia]
                if self.simpler and samples:
                    samples += [each for each in samples[0].simplified() if each.has_dtype()]
                return samples if home == device else [each.moved(device) for each in samples]
        return []

    def withheld(self, own: list[Outcome], dtype: torch.dtype) -> list[Sample]:
        """Valid samples with an option that the generator leaves out for a dtype that lacks it."""
        if not (is_differentiable(dtype) and self.usual.is_floating_point):
            return []
        tried = {option for each in own for option in each.sample.options()}
        withheld = []
        for sample in self.valid:
            if not sample.options() <= tried:
                withheld.append(sample)
                tried |= sample.options()
        return withheld

    def fails_by_dtype(self, sample: Sample, device: str) -> bool:
        """Whether a failure is the dtype's, and not that of a call that is invalid or mixes two."""
        with contextlib.suppress(Exception):
            # Where the dtype is also that of an index, a cast would change both.
            twin = self.valid_by_fingerprint.get(sample.fingerprint())
            usual = twin or sample.moved("cpu").cast(self.usual)
            if _attempt(usual, "cpu").error is None:
                return _attempt_cast(usual, sample.dtype, device).error is not None
        return False


@functools.lru_cache(maxsize=1)
def _forms(function: str) -> list[Form]:
    return [Form(entry) for entry in functions()[function]]


def _run_form(form: Form, dtype: torch.dtype, device: str) -> list[Outcome]:
    """The outcomes that say something of the dtype."""
    if not form.valid:
        return []
    own = [_attempt(each, device) for each in form.own_samples(dtype, device)]
    own = [each for each in own if not each.is_idle or form.has_only_trivia]
    if all(each.error for each in own):
        return _second_opinions(form, dtype, device, has_failed=bool(own))
    telling = [each for each in own if not each.error or form.fails_by_dtype(each.sample, device)]
    return telling + [_attempt_cast(each, dtype, device) for each in form.withheld(own, dtype)]


def _second_opinions(
    form: Form, dtype: torch.dtype, device: str, has_failed: bool
) -> list[Outcome]:
    """Casts valid samples: PyTorch's generators are written only for its declared dtypes."""
    few = [_attempt_cast(each, dtype, device) for each in form.valid[:SECOND_OPINIONS]]
    if has_failed and all(each.error for each in few):
        return few + _with_small_numbers(few, device)
    return few + [_attempt_cast(each, dtype, device) for each in form.valid[SECOND_OPINIONS:]]


def _with_small_numbers(failures: list[Outcome], device: str) -> list[Outcome]:
    """The calls that failed only by a number, such as a bound of 10, that is too large for bool."""
    samples = [each.sample.with_small_numbers() for each in failures]
    outcomes = [_attempt(each, device) for each in samples if each.dtype is torch.bool]
    return [each for each in outcomes if each.error is None and not each.is_idle]


def _computes(sample: Sample) -> bool:
    outcome = _attempt(sample, "cpu")
    return outcome.error is None and not outcome.is_idle


def _attempt(sample: Sample, device: str) -> Outcome:
    try:
        with torch.no_grad(), warnings.catch_warnings(record=True) as warned:
            warnings.simplefilter("always")
            results = tensors_in(sample.call())
        wait_for(device)
    except Exception as error:  # noqa: BLE001 - any kind of error may mean a dtype
        require_health(device)
        return Outcome(sample, error)
    least = 1 if sample.has_data() else 2
    is_idle = bool(results) and all(each.numel() < least for each in results)
    is_warned = device != "cpu" and any(FALLBACK.search(str(each.message)) for each in warned)
    return Outcome(sample, None, is_idle, is_warned)


def _attempt_cast(valid: Sample, dtype: torch.dtype, device: str) -> Outcome:
    try:
        sample = valid.cast(dtype).moved(device)
    except Exception as error:  # noqa: BLE001 - the device does not have the dtype
        return Outcome(valid, error)
    return _attempt(sample, device)


def _backward_fails(sample: Sample, device: str, tracer: Tracer | None = None) -> bool | None:
    """Whether the backward pass fails, or `None` if the call has none."""
    inputs = [each for each in sample.tensors if each.requires_grad]
    if not inputs or not is_differentiable(sample.dtype):
        return None
    try:
        outputs = [each for each in tensors_in(sample.call()) if each.requires_grad]
    except Exception:  # noqa: BLE001
        return True
    if not outputs:
        return None
    try:
        with tracer or contextlib.nullcontext():
            torch.autograd.grad(outputs[0], inputs, outputs[0].detach(), allow_unused=True)
        wait_for(device)
    except Exception:  # noqa: BLE001
        require_health(device)
        return True
    return False


def _describe(outcomes: list[Outcome], device: str) -> list[Json]:
    may_fall_back = has_fallback(device)
    described = []
    for outcome in outcomes:
        sample = outcome.sample
        run: Json = {"id": sample.fingerprint(), "form": sample.entry.variant_test_name}
        described.append(run)
        if outcome.error is not None:
            run |= failure(outcome.error)
            continue
        backward = Tracer(device) if may_fall_back else None
        run["backward_fails"] = _backward_fails(sample, device)
        if backward and run["backward_fails"] is False:
            _backward_fails(sample, device, backward)
            run["backward_fell_back"] = bool(backward.ops_without_kernel())
        ops = trace_forward(sample, device).ops_without_kernel() if may_fall_back else []
        if ops or outcome.warns_of_fallback:
            run["fell_back"] = ops
            # One is enough to know.
            may_fall_back = False
    if len({("failed" in run, bool(run.get("backward_fails"))) for run in described}) > 1:
        for run, outcome in zip(described, outcomes, strict=True):
            run["settings"] = outcome.sample.settings()
    return described
