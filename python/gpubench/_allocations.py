"""Guard bands and poison for the tensors that a call allocates, during untimed calls."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from gpubench import _native
from gpubench._errors import CaseFailed, users_line
from gpubench._frameworks import Framework, Tensor
from gpubench._layout import Layout, device_name

_MAX_GUARDED = 32  # all of them are kept until the call has ended
_BAND = 0xFE  # huge and negative; unlike either poison, so that a copy of that shows


class GuardedAllocations:
    def __init__(self, native: _native.Case, frameworks: Iterable[Framework]) -> None:
        self._native = native
        self._frameworks = frameworks
        self._guarded: list[tuple[Tensor, Layout, int, str]] = []
        self.has_guarded_any = False

    @contextmanager
    def active(self, poison: int) -> Iterator[None]:
        """Raises CaseFailed at the end if a band was written."""
        try:
            with ExitStack() as stack:
                for framework in self._frameworks:
                    substitute = partial(self._substitute, framework, poison)
                    stack.enter_context(framework.substituting_allocations(substitute))
                yield
            self._check_bands()
        finally:
            self._guarded.clear()

    def _substitute(
        self, framework: Framework, poison: int, made: Tensor, is_filled: bool
    ) -> Tensor:
        if len(self._guarded) == _MAX_GUARDED or not framework.owns(made):
            return made
        first = framework.layout(made)
        if first.device != device_name(self._native.gpu) or not first.size:
            return made
        if first.number == _native.Number.other or not framework.is_plain(made):
            return made
        tensor, layout, band = framework.empty_with_bands(
            made, _native.band_bytes_for(first.span_bytes)
        )
        # The call may have made another stream the current one.
        self._native.wait()
        self._native.set_bytes(layout.start - band, _BAND, layout.span_bytes + 2 * band)
        self._native.set_bytes(layout.start, 0 if is_filled else poison, layout.span_bytes)
        self._native.wait()
        self._guarded.append((tensor, layout, band, users_line()))
        self.has_guarded_any = True
        return tensor

    def _check_bands(self) -> None:
        self._native.wait()
        for _, layout, band, line in self._guarded:
            end = layout.start + layout.span_bytes
            for side, start in (("past the end", end), ("before the start", layout.start - band)):
                if not self._native.is_constant(
                    _native.Elements(start, band, 1, _native.Number.other)
                ):
                    raise CaseFailed(
                        f"the call writes {side} of the tensor of shape {layout.shape} that it "
                        f"makes at {line}; look for a missing mask or bounds check"
                    )
