"""Times one call in the caller's own process, as in a notebook."""

import html
import json
import math
import re
import statistics
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

from gpubench import _native
from gpubench._callers_tensors import assign_roles, copies_of
from gpubench._case import Case
from gpubench._errors import CaseFailed
from gpubench._frameworks import imported_frameworks, precision_flags, versions
from gpubench._layout import HOST, device_name
from gpubench._preserving import preserving
from gpubench._reachable import tensors_reachable_from
from gpubench._tensors import Found, tensors_in, with_tensors_replaced

_lock = threading.RLock()  # the harness has one stream, and one set of sensors


@dataclass(frozen=True, repr=False)
class Timing:
    """What time() has measured. Times are in microseconds."""

    name: str
    device: str
    versions: dict[str, str]  # of the frameworks, with their TF32 flags
    result: dict[str, Any]  # the case, as a result file would hold it

    @property
    def median_us(self) -> float:
        """The time of one call."""
        return float(self.result["time_us"]["median"])

    @property
    def noise_percent(self) -> float | None:
        """Half of the median's 95% interval. None if the samples are too few for one."""
        noise: float | None = self.result["sampling"].get("noise_percent")
        return noise

    @property
    def samples_us(self) -> list[float]:
        """Every sample, in the order in which they were taken."""
        return list(self.result["samples_us"])

    @property
    def host_us(self) -> float:
        """How long the call keeps the host busy."""
        return float(self.result["counters"]["host_time"]["value"])

    @property
    def launches(self) -> float | None:
        """The kernels, copies and memsets of one call. None on the host, and without CUPTI."""
        counter = self.result["counters"].get("launches")
        return None if counter is None else float(counter["value"])

    @property
    def checked(self) -> bool:
        """Whether the result was held against a reference by a check that can fail."""
        return bool(self.result.get("checked"))

    @property
    def warnings(self) -> list[str]:
        """Reasons to doubt the time."""
        return [text for text in self.result.get("warnings", []) if "declares no check" not in text]

    def _rows(self) -> list[tuple[str, str]]:
        result, noise = self.result, self.noise_percent
        median = _native.time_text(self.median_us) + ("" if noise is None else f" ± {noise:.2f}%")
        sampling = f"{result['sampling']['samples']}, {result['params']['cache']} cache"
        rows = [
            ("median", median + (", noisy" if result["sampling"].get("noisy") else "")),
            ("samples", f"{sampling}, {result['method']['timer']} timer"),
        ]
        rates = result.get("rates", {})
        units = {
            "gb_per_s": "GB/s",
            "tflop_per_s": "TFLOP/s",
            "ceiling_percent": "% of the ceiling",
        }
        if figures := [f"{rates[key]:.4g} {unit}" for key, unit in units.items() if key in rates]:
            rows.append(("rate", ", ".join(figures).replace(" %", "%")))
        if result["backend"] != "host":
            rows.append(("host time", _native.time_text(self.host_us)))
        if self.launches is not None:
            rows.append(("launches", f"{self.launches:g}"))
        if self.checked:
            error = result["max_relative_error"]
            rows.append(("checked", f"{result['checked_calls']} calls, worst error {error:.2g}"))
        else:
            rows.append(
                ("checked", "no" if "max_relative_error" in result else "no: give reference=")
            )
        for kernel in result.get("kernels", []):
            if "explanation" in kernel:
                name = _native.short_kernel_name(kernel["name"])
                rows.append(("kernel", f"{name}: {kernel['explanation']}"))
        return rows + [("warning", text) for text in self.warnings]

    def __repr__(self) -> str:
        lines = [f"  {label:<10} {text}" for label, text in self._rows()]
        return "\n".join([f"{self.name} on {self.device}", *lines])

    def _repr_html_(self) -> str:
        left = 'style="text-align:left"'
        rows = "".join(
            f"<tr><th {left}>{label}</th><td {left}>{html.escape(text)}</td></tr>"
            for label, text in self._rows()
        )
        title = html.escape(f"{self.name} on {self.device}")
        return f'<table><thead><tr><th colspan="2" {left}>{title}</th></tr></thead>{rows}</table>'


# Never closed, as PyTorch's allocator goes on using the streams that it has seen.
@cache
def _session(gpu: int | None, timer: str) -> _native.Session:
    try:
        return _native.Session("host" if gpu is None else str(gpu), timer)
    except _native.TimerUnavailable as error:
        raise CaseFailed(str(error), "timer_refused") from None
    except RuntimeError as error:
        raise CaseFailed(str(error), "device_error") from None


def _gpu_named(device: object) -> int | None:
    name = str(device).strip().lower()
    if name in ("host", HOST):
        return None
    if name in ("gpu", "cuda"):
        return _current_gpu() or 0
    if index := re.fullmatch(r"(?:cuda:)?(\d+)", name):
        return int(index[1])
    raise ValueError(
        f"the device is '{device}'; gpubench times on the host, or on a GPU such as cuda:0"
    )


def _current_gpu() -> int | None:
    return next((gpu for f in imported_frameworks() if (gpu := f.current_gpu()) is not None), None)


def _run(name: str, body: Callable[[Case], None], gpu: int | None, how: "_How") -> Timing:
    raised: list[BaseException] = []

    def run_body(native: _native.Case) -> tuple[str, str, str] | None:
        try:
            with ExitStack() as stack:
                body(Case(native, {}, stack))
        except _native.CaseEnded:
            raise
        except BaseException as error:
            raised.append(error)
            return "failed", "exception", ""
        return None

    with _lock, ExitStack() as stack:
        if gpu is not None:
            for framework in imported_frameworks():  # each puts the current GPU back afterwards
                stack.enter_context(framework.using_gpu(gpu))
        session = _session(gpu, how.timer)
        run = partial(session.run, name, run_body, how.cache == "cold", how.power, how.explain)
        result = json.loads(run())
        if result.get("reason_code") == "out_of_memory":
            for framework in imported_frameworks():
                framework.free_cached_memory()
            result = json.loads(run())
    if raised:
        raise raised.pop()
    if result["status"] != "ok":
        raise CaseFailed(result["reason"], result["reason_code"])
    return Timing(name, session.device_name, versions() | precision_flags(), result)


@dataclass
class _How:
    device: object = None
    cache: str = "cold"
    timer: str = "events"
    power: str = "burst"
    explain: bool = False


def _run_where_it_belongs(
    function: Callable[..., object],
    arguments: Sequence[object],
    reachable: Sequence[Found],
    body: Callable[[Case], None],
    how: _How,
) -> Timing:
    if not callable(function):
        raise TypeError("give the function and then its arguments, as in time(f, x)")
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    layouts = [found.layout for found in tensors_in(arguments)]
    devices = {layout.device for layout in layouts if layout.shape or layout.device != HOST}
    if how.device is not None:
        devices.add(device_name(_gpu_named(how.device)))
    if len(devices) > 1:
        raise ValueError(
            f"the tensors must be on one device, and not on {' and '.join(sorted(devices))}"
        )
    if devices:
        return _run(name, body, _gpu_named(devices.pop()), how)
    gpus = {_gpu_named(f.layout.device) for f in reachable if f.layout.device.startswith("cuda")}
    if len(gpus) == 1:
        return _run(name, body, gpus.pop(), how)

    def count_launches(c: Case) -> None:
        c.sampling(warmup=0, iters=1)
        with preserving(c._native, c._buffers, [*reachable, *tensors_in(arguments)]):
            c._run({"": function}, arguments, False, lambda written: None)

    # The host's clock would miss work on a GPU, so the host gets only a call that launches none.
    gpu = _current_gpu()
    if gpu is not None and _run(name, count_launches, gpu, _How()).launches == 0:
        gpu = None
    return _run(name, body, gpu, how)


def time(
    function: Callable[..., object],
    /,
    *arguments: object,
    reference: object = None,
    rtol: float | None = None,
    atol: float | None = None,
    dtype: object = None,
    device: object = None,
    cache: Literal["cold", "hot"] | None = None,
    timer: Literal["events", "kernel", "graph"] = "events",
    power: Literal["burst", "sustained"] = "burst",
    explain: bool = False,
    iters: int | None = None,
    noise_percent: float | None = None,
    max_time_s: float | None = None,
    read: float = 0,
    written: float = 0,
    flops: float = 0,
    flop_type: str = "f32",
) -> Timing:
    """Checks and times function(*arguments), on copies of the tensors among the arguments.

    `reference`, `rtol`, `atol` and `dtype` are those of `Case.expect`, and the last four those of
    `Case.work`. The others are the flags of `gpubench run`; the device is that of the tensors.
    Raises CaseFailed if the result is wrong, or the call cannot be timed.
    """
    if cache not in (None, "cold", "hot"):
        raise ValueError(f"cache is '{cache}'; use cold or hot")
    if reference is None and (rtol, atol, dtype) != (None, None, None):
        raise ValueError("rtol, atol and dtype need a reference")
    not_copied = with_tensors_replaced(arguments, lambda found: None)
    reachable = tensors_reachable_from(function, not_copied, callable(reference) and reference)

    def body(c: Case) -> None:
        native, buffers = c._native, c._buffers
        c.sampling(iters=iters, noise_percent=noise_percent, max_time_s=max_time_s)
        c.work(read=read, written=written, flops=flops, flop_type=flop_type)
        if reference is not None:
            c.expect(reference, rtol=rtol, atol=atol, dtype=dtype)
        with preserving(native, buffers, reachable):
            copies = copies_of(arguments, buffers)
            learn = partial(
                assign_roles, native, buffers, copies, next(iter(c._expectations), None)
            )
            c._run({"": function}, copies, False, learn)

    how = _How(
        device, cache or ("hot" if timer == "graph" else "cold"), timer, power, bool(explain)
    )
    return _run_where_it_belongs(function, arguments, reachable, body, how)


def _quantile(ordered: Sequence[float], share: float) -> float:
    if not 0 <= share <= 1:
        raise ValueError(f"a quantile is {share}; it must be from 0 to 1")
    place = share * (len(ordered) - 1)
    below, above = ordered[math.floor(place)], ordered[math.ceil(place)]
    return below + (above - below) * (place % 1)


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: Literal["min", "max", "mean", "median", "all"] = "mean",
) -> Any:
    """A stand-in for `triton.testing.do_bench`, in milliseconds. It checks nothing.

    Sampling ends when the median is known, after `rep` milliseconds at the latest. Warm-up ends
    when times and clocks have settled, unless `warmup` is 0.
    """
    summaries: dict[str, Callable[[list[float]], object]] = {
        "min": min,
        "max": max,
        "mean": statistics.fmean,
        "median": statistics.median,
        "all": list,
    }
    if return_mode not in summaries:
        raise ValueError(f"return_mode is '{return_mode}'; use one of {', '.join(summaries)}")
    with_gradients = [] if grad_to_none is None else list(grad_to_none)

    def clear_gradients() -> None:
        for tensor in with_gradients:
            tensor.grad = None

    def body(c: Case) -> None:
        c.sampling(warmup=None if warmup else 0, max_time_s=max(rep, 1) / 1000)
        if with_gradients:
            c.before_each(clear_gradients)
        c._run({"": fn}, (), False, lambda written: None)

    timing = _run_where_it_belongs(fn, (), tensors_reachable_from(fn), body, _How())
    samples = [us / 1000 for us in timing.samples_us]
    if quantiles is None:
        return summaries[return_mode](samples)
    values = [_quantile(sorted(samples), share) for share in quantiles]
    return values[0] if len(values) == 1 else values
