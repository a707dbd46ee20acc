"""The machine's GPUs as NVML reports them, which makes no context."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

OLDEST_FOR_CUDA_13 = (7, 5)
_NVIDIA_VENDOR = "0x10de"
_DISPLAY_CLASS = "0x03"


class Gpu(NamedTuple):
    """A GPU, or a MIG slice of one."""

    number: int
    uuid: str
    name: str


class Slot(NamedTuple):
    """Where a GPU sits. Zeros where NVML cannot tell."""

    number: int = 0
    pcie_generation: int = 0
    pcie_width: int = 0


@cache
def _nvml() -> Any:
    import pynvml

    with suppress(pynvml.NVMLError):
        pynvml.nvmlInit()
    return pynvml


def has_nvidia_hardware() -> bool:
    """True even if the driver is broken or missing."""
    if any(Path(path).exists() for path in ("/dev/nvidiactl", "/proc/driver/nvidia", "/usr/lib/wsl/lib/libcuda.so.1")):
        return True
    return any(
        (device / "vendor").read_text().strip() == _NVIDIA_VENDOR
        and (device / "class").read_text().startswith(_DISPLAY_CLASS)
        for device in Path("/sys/bus/pci/devices").glob("*")
    )


def newest_cuda() -> int:
    """The newest major CUDA version that the driver and every GPU support, or 0 if the driver does not answer."""
    nvml = _nvml()
    with suppress(nvml.NVMLError):
        handles = map(nvml.nvmlDeviceGetHandleByIndex, range(nvml.nvmlDeviceGetCount()))
        oldest = min(map(nvml.nvmlDeviceGetCudaComputeCapability, handles), default=(0, 0))
        major: int = nvml.nvmlSystemGetCudaDriverVersion() // 1000
        return major if tuple(oldest) >= OLDEST_FOR_CUDA_13 else min(major, 12)
    return 0


def visible_gpus() -> list[Gpu]:
    """Those that CUDA_VISIBLE_DEVICES allows, so that a job never strays onto another job's GPU."""
    gpus, allowed = _all_gpus(), os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is None:
        return gpus
    return [gpu for gpu in gpus if any(answers_to(gpu, name.strip()) for name in allowed.split(","))]


def answers_to(gpu: Gpu, name: str) -> bool:
    return name == str(gpu.number) or (len(name) > 4 and gpu.uuid.lower().startswith(name.lower()))


def _all_gpus() -> list[Gpu]:
    nvml, found = _nvml(), []
    with suppress(nvml.NVMLError):
        for number in range(nvml.nvmlDeviceGetCount()):
            handle = nvml.nvmlDeviceGetHandleByIndex(number)
            for part in _slices(handle) or [handle]:
                found.append(Gpu(number, nvml.nvmlDeviceGetUUID(part), nvml.nvmlDeviceGetName(part)))
    return found


def _slices(handle: Any) -> list[Any]:
    nvml, slices = _nvml(), []
    with suppress(nvml.NVMLError):
        for number in range(nvml.nvmlDeviceGetMaxMigDeviceCount(handle)):
            with suppress(nvml.NVMLError):
                slices.append(nvml.nvmlDeviceGetMigDeviceHandleByIndex(handle, number))
    return slices


def slot_of(pci_bus_id: str) -> Slot:
    nvml, slot = _nvml(), Slot()
    with suppress(nvml.NVMLError):
        handle = nvml.nvmlDeviceGetHandleByPciBusId(pci_bus_id)
        slot = Slot(nvml.nvmlDeviceGetIndex(handle))
        # An idle link drops to a lower generation but keeps its width, and a narrow one is worth seeing.
        generation = nvml.nvmlDeviceGetMaxPcieLinkGeneration(handle)
        slot = Slot(slot.number, generation, nvml.nvmlDeviceGetCurrPcieLinkWidth(handle))
    return slot


def count_processes(pci_bus_id: str) -> int:
    """How many processes have a context on the GPU. Their ids would mean nothing inside a container."""
    nvml = _nvml()
    with suppress(nvml.NVMLError):
        return len(nvml.nvmlDeviceGetComputeRunningProcesses(nvml.nvmlDeviceGetHandleByPciBusId(pci_bus_id)))
    return 0
