"""A case's tensors. Their framework owns the memory, and the harness guards it."""

from collections.abc import Callable
from dataclasses import dataclass

from gpubench import _native
from gpubench._frameworks import Tensor
from gpubench._layout import Layout, device_name
from gpubench._native import Role
from gpubench._tensors import Found, as_found

Filler = Callable[[int], object]  # writes a buffer's contents to an address


@dataclass(eq=False)
class Buffer:
    found: Found
    role: Role
    name: str
    fill: Filler | None
    is_declared: bool = True

    @property
    def layout(self) -> Layout:
        return self.found.layout

    @property
    def label(self) -> str:
        return f"{self.role.name.replace('_', '-')} {self.name}"

    def fill_at(self, address: int) -> None:
        if self.fill:
            self.fill(address)

    def refill(self) -> None:
        self.fill_at(self.layout.start)


class Buffers:
    def __init__(self, native: _native.Case) -> None:
        self._native = native
        self.device = device_name(native.gpu)
        self.all: list[Buffer] = []

    def with_role(self, *roles: Role) -> list[Buffer]:
        return [buffer for buffer in self.all if buffer.role in roles]

    def holding(self, layout: Layout) -> Buffer | None:
        return next((buffer for buffer in self.all if buffer.layout.holds(layout)), None)

    def of(self, tensor: object) -> Buffer | None:
        return next((buffer for buffer in self.all if buffer.found.tensor is tensor), None)

    def digest(self, *roles: Role) -> int:
        return self._native.digest([buffer.layout.span for buffer in self.with_role(*roles)])

    def examine(self, made: object, what: str) -> Found:
        """Raises unless this is a tensor that the harness can guard."""
        found = as_found(made)
        if found is None:
            raise TypeError(
                f"{what} is a {type(made).__name__}; it must be a dense tensor of PyTorch, or an "
                "array of CuPy, JAX or NumPy"
            )
        found.require_plain(what)
        found.require_on(self.device, what)
        if found.layout.device != self.device:
            raise TypeError(
                f"{what} is a single number on the host; pass that to the call as it is"
            )
        return found

    def copy(self, source: Found, address: int) -> None:
        self._native.wait()  # it may have been made on any stream
        self._native.copy(address, *source.layout.span)

    def saved(self, source: Found) -> Filler:
        """Keeps the contents in the harness's own memory."""
        size = source.layout.span_bytes
        memory = self._native.allocate(size)
        self.copy(source, memory.address)
        return lambda address: self._native.copy(address, memory.address, size)

    def add(self, role: Role, name: str, source: Found, fill: Filler | None) -> Tensor:
        """Makes a tensor like `source` between guard bands. With a filler, it is a copy."""
        framework = source.framework
        if role != Role.input and not framework.is_mutable:
            raise TypeError(f"the arrays of {framework.name} cannot be written; return the result")
        band_bytes = _native.band_bytes_for(source.layout.span_bytes)
        tensor, layout, band_bytes = framework.empty_with_bands(source.tensor, band_bytes)
        if fill:
            self.copy(source, layout.start)
        else:
            self._native.set_bytes(layout.start, 0, layout.span_bytes)
        self._register(Found(tensor, framework, layout), role, name, band_bytes, fill)
        return tensor

    def add_unguarded_input(self, found: Found, name: str) -> None:
        """For a tensor that the body has made itself, and may go on using."""
        self._register(found, Role.input, name, 0, lambda address: None)
        self.all[-1].is_declared = False

    def change_role(self, buffer: Buffer, role: Role) -> None:
        buffer.role = role
        self._native.change_role(buffer.layout.start, role)

    def _register(
        self, found: Found, role: Role, name: str, band_bytes: int, fill: Filler | None
    ) -> None:
        label = f"'{name}'" if name else str(len(self.with_role(role)) + 1)
        buffer = Buffer(found, role, label, fill)
        elements = found.layout.elements()
        self._native.borrow(role, name, elements, band_bytes, buffer.fill_at if fill else None)
        self.all.append(buffer)
