"""What the harness needs of PyTorch, CuPy, JAX and NumPy. It never imports one itself."""

import array
import os
import random
import re
import sys
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeAlias

from gpubench._layout import HOST, Layout, contiguous_strides, device_name

Tensor: TypeAlias = Any
WeakTensor: TypeAlias = Callable[[], Tensor]  # gives None once the memory is freed

# Gives a tensor to use in place of one that was just allocated, and whether that had been filled.
Substitute: TypeAlias = Callable[[Tensor, bool], Tensor]

_VECTOR_BYTES = 16  # kernels choose their loads by this alignment, so a copy keeps it


class Framework(ABC):
    name: str
    has_own_stream = False  # and calls that return before their work is queued
    is_mutable = True

    @property
    def module(self) -> Any:
        return sys.modules[self.name]

    @abstractmethod
    def owns(self, value: object) -> bool: ...

    def is_plain(self, tensor: Tensor) -> bool:
        """A subclass could put off its work until the result is read."""
        return True

    def has_memory(self, tensor: Tensor) -> bool:
        """Whether its layout describes real memory, as that of a mere wrapper does not."""
        return True

    def is_writable(self, tensor: Tensor) -> bool:
        return self.is_mutable

    @abstractmethod
    def layout(self, tensor: Tensor) -> Layout: ...

    @abstractmethod
    def contiguous(self, tensor: Tensor, order: tuple[int, ...]) -> Tensor:
        """With its axes in this order. Copies only if it must."""

    def allocate(self, size: int, device: str) -> tuple[object, int]:
        """Bytes from the framework's allocator: what keeps them, and their address."""
        raise TypeError(f"the arrays of {self.name} cannot be written")

    def view(self, owner: Any, offset: int, layout: Layout, like: Tensor) -> Tensor:
        """A tensor whose span begins at this offset in what allocate() has given."""
        raise TypeError(f"the arrays of {self.name} cannot be written")

    def allocation_of(self, tensor: Tensor) -> WeakTensor:
        """A tensor over all the memory of which this one is a part."""
        raise TypeError(f"the arrays of {self.name} cannot be written")

    def empty_with_bands(self, like: Tensor, band_bytes: int) -> tuple[Tensor, Layout, int]:
        """A tensor with the same strides, and the bytes that are free on each side of it."""
        layout = self.layout(like)
        offset = band_bytes + layout.start % _VECTOR_BYTES
        owner, address = self.allocate(offset + layout.span_bytes + band_bytes, layout.device)
        moved = replace(layout, address=address + offset + layout.address - layout.start)
        return self.view(owner, offset, layout, like), moved, band_bytes

    def substituting_allocations(self, substitute: Substitute) -> AbstractContextManager[object]:
        return nullcontext()

    def state_of(self, value: object) -> list[object]:
        """What one of its objects holds that a call may change."""
        return []

    def keeping_gradient(self, tensor: Tensor) -> AbstractContextManager[object]:
        return nullcontext()

    def current_gpu(self) -> int | None:
        return None

    def using_gpu(self, gpu: int) -> AbstractContextManager[object]:
        return nullcontext()

    def using_host(self) -> AbstractContextManager[object]:
        return nullcontext()

    def using_stream(self, gpu: int, stream: int) -> AbstractContextManager[object]:
        return nullcontext()

    def wait_for(self, result: object) -> None:
        pass

    def seed(self, seed: int) -> None:
        pass

    def free_cached_memory(self) -> None:
        pass

    def is_out_of_memory(self, error: BaseException) -> bool:
        return isinstance(error, MemoryError)

    def precision_flags(self) -> dict[str, str]:
        """The settings that let it compute in TF32."""
        return {}


class NumPy(Framework):
    name = "numpy"

    def owns(self, value: object) -> bool:
        np = self.module
        return isinstance(value, np.ndarray) and not value.dtype.hasobject

    def is_plain(self, tensor: Tensor) -> bool:
        return type(tensor) is self.module.ndarray

    def is_writable(self, tensor: Tensor) -> bool:
        return bool(tensor.flags.writeable)

    def layout(self, tensor: Tensor) -> Layout:
        address = tensor.__array_interface__["data"][0]
        return Layout(
            address, tensor.shape, tensor.strides, str(tensor.dtype), tensor.itemsize, HOST
        )

    def contiguous(self, tensor: Tensor, order: tuple[int, ...]) -> Tensor:
        return self.module.asarray(tensor.transpose(order), order="C")

    def allocate(self, size: int, device: str) -> tuple[object, int]:
        owner = self.module.ndarray(size, "u1")
        return owner, self.layout(owner).address

    def view(self, owner: Any, offset: int, layout: Layout, like: Tensor) -> Tensor:
        offset += layout.address - layout.start
        return self.module.ndarray(layout.shape, like.dtype, owner, offset, layout.strides)

    def allocation_of(self, tensor: Tensor) -> WeakTensor:
        while self.owns(tensor.base):
            tensor = tensor.base
        return weakref.ref(tensor)

    @contextmanager
    def substituting_allocations(self, substitute: Substitute) -> Iterator[None]:
        # Neither NumPy nor CuPy lets Python see the type and shape of an allocation in another way.
        def make(original: Callable[..., Tensor], fills: bool, /, *args: Any, **kw: Any) -> Tensor:
            return substitute(original(*args, **kw), fills)

        with ExitStack() as undo:
            for name in ("empty", "empty_like", "zeros", "zeros_like"):
                original = getattr(self.module, name)
                undo.callback(setattr, self.module, name, original)
                setattr(self.module, name, partial(make, original, name.startswith("zeros")))
            yield

    def seed(self, seed: int) -> None:
        self.module.random.seed(seed)


class CuPy(NumPy):
    name = "cupy"

    def owns(self, value: object) -> bool:
        return isinstance(value, self.module.ndarray)

    def is_writable(self, tensor: Tensor) -> bool:
        return True

    def layout(self, tensor: Tensor) -> Layout:
        shape, device = tuple(tensor.shape), device_name(tensor.device.id)
        strides = tuple(tensor.strides)
        return Layout(tensor.data.ptr, shape, strides, str(tensor.dtype), tensor.itemsize, device)

    def allocate(self, size: int, device: str) -> tuple[object, int]:
        pointer = self.module.cuda.alloc(size)
        return pointer, pointer.ptr

    def view(self, owner: Any, offset: int, layout: Layout, like: Tensor) -> Tensor:
        pointer = owner + (offset + layout.address - layout.start)
        return self.module.ndarray(layout.shape, like.dtype, pointer, layout.strides)

    def current_gpu(self) -> int | None:
        return int(self.module.cuda.Device().id) if self.module.cuda.is_available() else None

    def using_gpu(self, gpu: int) -> AbstractContextManager[object]:
        context: AbstractContextManager[object] = self.module.cuda.Device(gpu)
        return context

    def using_stream(self, gpu: int, stream: int) -> AbstractContextManager[object]:
        cuda = self.module.cuda
        context: AbstractContextManager[object] = (
            cuda.Stream.from_external(SimpleNamespace(__cuda_stream__=lambda: (0, stream)))
            if hasattr(cuda.Stream, "from_external")  # from CuPy 14 on, which deprecates the other
            else cuda.ExternalStream(stream, gpu)
        )
        return context

    def seed(self, seed: int) -> None:
        if self.module.cuda.is_available():
            self.module.random.seed(seed)

    def free_cached_memory(self) -> None:
        if self.module.cuda.is_available():
            self.module.get_default_memory_pool().free_all_blocks()

    def precision_flags(self) -> dict[str, str]:
        return {"CUPY_TF32": os.environ.get("CUPY_TF32", "0")}


class PyTorch(Framework):
    name = "torch"

    def owns(self, value: object) -> bool:
        torch = self.module
        return (
            isinstance(value, torch.Tensor)
            and value.layout == torch.strided
            and not (value.is_quantized or value.is_nested)
        )

    def is_plain(self, tensor: Tensor) -> bool:
        return type(tensor) in (self.module.Tensor, self.module.nn.Parameter)

    def has_memory(self, tensor: Tensor) -> bool:
        return type(tensor).__torch_dispatch__ is self.module.Tensor.__torch_dispatch__

    def layout(self, tensor: Tensor) -> Layout:
        itemsize = tensor.element_size()
        strides = tuple(itemsize * stride for stride in tensor.stride())
        dtype = str(tensor.dtype).removeprefix("torch.")
        shape = tuple(tensor.shape)
        return Layout(tensor.data_ptr(), shape, strides, dtype, itemsize, str(tensor.device))

    def contiguous(self, tensor: Tensor, order: tuple[int, ...]) -> Tensor:
        return tensor.detach().resolve_conj().resolve_neg().permute(order).contiguous()

    def allocate(self, size: int, device: str) -> tuple[object, int]:
        storage = self.module.UntypedStorage(size, device=device)
        return storage, storage.data_ptr()

    def view(self, owner: Any, offset: int, layout: Layout, like: Tensor) -> Tensor:
        # On a storage of its own, so that neither autograd nor a compiler sees a view.
        storage = owner[offset : offset + layout.span_bytes]
        tensor = self.module.empty(0, dtype=like.dtype, device=like.device)
        tensor.set_(storage, 0, like.shape, like.stride())
        return (tensor.conj() if like.is_conj() else tensor).requires_grad_(like.requires_grad)

    def allocation_of(self, tensor: Tensor) -> WeakTensor:
        torch, device = self.module, tensor.device
        weak_storage = weakref.ref(tensor.untyped_storage())  # lives as long as the memory does

        def as_bytes() -> Tensor:
            if (storage := weak_storage()) is not None:
                with suppress(RuntimeError):  # a CUDA graph has taken the memory back
                    return torch.empty(0, dtype=torch.uint8, device=device).set_(storage)
            return None

        return as_bytes

    @contextmanager
    def substituting_allocations(self, substitute: Substitute) -> Iterator[None]:
        torch = self.module
        empty = {torch.empty, torch.empty_like, torch.empty_strided, torch.Tensor.new_empty}
        filled = {torch.zeros, torch.zeros_like, torch.Tensor.new_zeros}

        class Mode(torch.overrides.TorchFunctionMode):  # type: ignore[name-defined, misc]
            def __torch_function__(self, f: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
                made = f(*args, **(kwargs or {}))
                is_new = (f in empty or f in filled) and "out" not in (kwargs or {})
                return substitute(made, f in filled) if is_new else made

        with ExitStack() as stack:
            if "torch._dynamo" in sys.modules:  # or a compiled function would compile the mode too
                stack.enter_context(torch.compiler.set_stance("fail_on_recompile"))
            with Mode():
                yield

    def state_of(self, value: object) -> list[object]:
        torch = self.module
        if isinstance(value, torch.nn.Module | torch.optim.Optimizer):
            return list(vars(value).values())
        return [value.grad] if isinstance(value, torch.Tensor) and value.is_leaf else []

    def keeping_gradient(self, tensor: Tensor) -> AbstractContextManager[object]:
        undo = ExitStack()
        if tensor.is_leaf:
            undo.callback(setattr, tensor, "grad", tensor.grad)
        return undo

    def current_gpu(self) -> int | None:
        cuda = self.module.cuda
        return int(cuda.current_device()) if cuda.is_available() else None

    def using_gpu(self, gpu: int) -> AbstractContextManager[object]:
        cuda = self.module.cuda
        return cuda.device(gpu) if cuda.is_available() else nullcontext()

    def using_stream(self, gpu: int, stream: int) -> AbstractContextManager[object]:
        cuda = self.module.cuda
        if not cuda.is_available():
            return nullcontext()
        context: AbstractContextManager[object] = cuda.stream(cuda.ExternalStream(stream, gpu))
        return context

    def seed(self, seed: int) -> None:
        self.module.manual_seed(seed)

    def free_cached_memory(self) -> None:
        self.module.cuda.empty_cache()

    def is_out_of_memory(self, error: BaseException) -> bool:
        is_of_host = isinstance(error, RuntimeError) and "DefaultCPUAllocator" in str(error)
        return is_of_host or isinstance(error, self.module.cuda.OutOfMemoryError)

    def precision_flags(self) -> dict[str, str]:
        backends = self.module.backends
        if hasattr(backends, "fp32_precision"):  # from 2.9, where the older flags may raise
            allowed = [
                b.fp32_precision == "tf32" for b in (backends.cuda.matmul, backends.cudnn.conv)
            ]
        else:
            allowed = [b.allow_tf32 for b in (backends.cuda.matmul, backends.cudnn)]
        names = ("torch.matmul.allow_tf32", "torch.cudnn.allow_tf32")
        return {name: str(flag).lower() for name, flag in zip(names, allowed, strict=True)}


class Jax(Framework):
    name = "jax"
    has_own_stream = True
    is_mutable = False

    def owns(self, value: object) -> bool:
        jax = self.module
        # Keys are opaque, and types of less than a byte may be packed.
        return isinstance(value, jax.Array) and not re.match(
            r"key|u?int[124]$|float[46]_", str(value.dtype)
        )

    def layout(self, tensor: Tensor) -> Layout:
        address = tensor.block_until_ready().unsafe_buffer_pointer()
        [device] = tensor.devices()
        name = HOST if device.platform == "cpu" else device_name(device.local_hardware_id)
        itemsize = tensor.dtype.itemsize
        strides = contiguous_strides(tensor.shape, itemsize)
        return Layout(address, tensor.shape, strides, str(tensor.dtype), itemsize, name)

    def contiguous(self, tensor: Tensor, order: tuple[int, ...]) -> Tensor:
        return tensor if order == tuple(range(tensor.ndim)) else tensor.transpose(order)

    def empty_with_bands(self, like: Tensor, band_bytes: int) -> tuple[Tensor, Layout, int]:
        copy = self.module.numpy.array(like, copy=True)
        return copy, self.layout(copy), 0

    def current_gpu(self) -> int | None:
        [device] = self.module.device_put(0).devices()
        return int(device.local_hardware_id) if device.platform == "gpu" else None

    # Asking JAX for its devices makes it take most of a GPU's memory, so these two avoid that where
    # they can: it may only have been imported.

    def using_gpu(self, gpu: int) -> AbstractContextManager[object]:
        jax = self.module
        if gpu == 0 and jax.config.jax_default_device is None:
            return nullcontext()
        gpus = [d for d in jax.local_devices() if (d.platform, d.local_hardware_id) == ("gpu", gpu)]
        return jax.default_device(gpus[0]) if gpus else nullcontext()

    def using_host(self) -> AbstractContextManager[object]:
        jax = self.module
        takes_names = jax.__version_info__ >= (0, 5)
        context: AbstractContextManager[object] = jax.default_device(
            "cpu" if takes_names else jax.devices("cpu")[0]
        )
        return context

    def wait_for(self, result: object) -> None:
        self.module.block_until_ready(result)

    def is_out_of_memory(self, error: BaseException) -> bool:
        return isinstance(error, RuntimeError) and str(error).startswith("RESOURCE_EXHAUSTED")

    def precision_flags(self) -> dict[str, str]:
        precision = self.module.config.jax_default_matmul_precision
        return {"jax_default_matmul_precision": str(precision or "default")}


class PythonNumbers(Framework):
    """A call may return a plain number, which is checked as an array without axes."""

    name = "array"
    is_mutable = False

    class Scalar:
        def __init__(self, value: int | float) -> None:
            self.memory = array.array("d" if isinstance(value, float) else "q", [value])

    def owns(self, value: object) -> bool:
        return isinstance(value, self.Scalar)

    def layout(self, tensor: Tensor) -> Layout:
        dtype = "float64" if tensor.memory.typecode == "d" else "int64"
        return Layout(tensor.memory.buffer_info()[0], (), (), dtype, 8, HOST)

    def contiguous(self, tensor: Tensor, order: tuple[int, ...]) -> Tensor:
        return tensor

    def empty_with_bands(self, like: Tensor, band_bytes: int) -> tuple[Tensor, Layout, int]:
        copy = self.Scalar(like.memory[0])
        return copy, self.layout(copy), 0


_FRAMEWORKS = (PyTorch(), CuPy(), Jax(), NumPy())
PYTHON_NUMBERS = PythonNumbers()


def imported_frameworks() -> list[Framework]:
    return [framework for framework in _FRAMEWORKS if sys.modules.get(framework.name)]


def framework_of(value: object) -> Framework | None:
    return next((f for f in (*imported_frameworks(), PYTHON_NUMBERS) if f.owns(value)), None)


def seed_all(seed: int) -> None:
    random.seed(seed)
    for framework in imported_frameworks():
        framework.seed(seed)


def precision_flags() -> dict[str, str]:
    return {name: flag for f in imported_frameworks() for name, flag in f.precision_flags().items()}


def versions() -> dict[str, str]:
    found = {"python": sys.version.split()[0]}
    for name in ("triton", "jaxlib", *(framework.name for framework in _FRAMEWORKS)):
        if version := getattr(sys.modules.get(name), "__version__", None):
            found[name] = str(version)
    return found
