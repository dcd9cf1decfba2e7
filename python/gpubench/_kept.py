"""Finds the memory that a function keeps and returns again. It may skip work that is there."""

from collections.abc import Callable
from dataclasses import replace

from gpubench._frameworks import Framework, WeakTensor
from gpubench._layout import Layout
from gpubench._tensors import Found

_MAX_WATCHED = 256  # a longer ring of buffers is caught by its first ones

Span = tuple[int, int]


class KeptMemory:
    """For one of a call's results. `save` is given each piece before it is first poisoned.

    A result that lives on may be state that the next call reads. So nothing is poisoned until the
    function has returned the same memory twice without freeing it between.
    """

    def __init__(self, save: Callable[[Found], None]) -> None:
        self._save = save
        self._watched: dict[Span, tuple[WeakTensor, Framework, Layout]] = {}
        self._kept: dict[Span, Found] = {}  # each as its whole allocation, with the result's layout

    def __contains__(self, layout: Layout) -> bool:
        return layout.span in self._kept

    def note(self, result: Found, is_known_to_be_kept: bool = False) -> None:
        """Once for each call, or for some of the calls."""
        span, framework = result.layout.span, result.framework
        repeats = is_known_to_be_kept or self._living(span) is not None
        allocation = framework.allocation_of(result.tensor)
        if span in self._kept:  # a CUDA graph gives its memory a new owner each time
            self._kept[span] = replace(result, tensor=allocation())
            return
        if len(self._watched) >= _MAX_WATCHED:
            self._watched = {s: entry for s, entry in self._watched.items() if self._living(s)}
        if repeats or len(self._watched) < _MAX_WATCHED:
            self._watched[span] = allocation, framework, result.layout
        if repeats:  # the others that are alive will have their turn
            for found in filter(None, map(self._living, self._watched)):
                self._keep(found)
            self._watched.clear()

    def spans_to_poison(self) -> list[Span]:
        self._kept = {span: found for span, found in self._kept.items() if found.is_in_place()}
        return [span for found in self._kept.values() for span in found.layout.own_spans()]

    def _living(self, span: Span) -> Found | None:
        if span not in self._watched:
            return None
        allocation, framework, layout = self._watched[span]
        tensor = allocation()
        found = None if tensor is None else Found(tensor, framework, layout)
        return found if found and found.is_in_place() else None

    def _keep(self, found: Found) -> None:
        if found.framework.is_plain(found.tensor) and found.framework.is_writable(found.tensor):
            self._save(found)
            self._kept[found.layout.span] = found
