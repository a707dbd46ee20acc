"""Enumerators and macros, by the word that specs use for them."""

from typing import NamedTuple


class Constant(NamedTuple):
    """One value under its name in the runtime API (or libc) and in the driver API."""

    value: int
    name: str
    driver_name: str = ""


REGISTER_FLAGS = {
    "default": Constant(0, "cudaHostRegisterDefault"),
    "portable": Constant(1, "cudaHostRegisterPortable", "CU_MEMHOSTREGISTER_PORTABLE"),
    "mapped": Constant(2, "cudaHostRegisterMapped", "CU_MEMHOSTREGISTER_DEVICEMAP"),
    "io_memory": Constant(4, "cudaHostRegisterIoMemory", "CU_MEMHOSTREGISTER_IOMEMORY"),
    "read_only": Constant(8, "cudaHostRegisterReadOnly", "CU_MEMHOSTREGISTER_READ_ONLY"),
}
HOST_ALLOC_FLAGS = {
    "default": Constant(0, "cudaHostAllocDefault"),
    "portable": Constant(1, "cudaHostAllocPortable", "CU_MEMHOSTALLOC_PORTABLE"),
    "mapped": Constant(2, "cudaHostAllocMapped", "CU_MEMHOSTALLOC_DEVICEMAP"),
    "write_combined": Constant(4, "cudaHostAllocWriteCombined", "CU_MEMHOSTALLOC_WRITECOMBINED"),
}
ATTACH_FLAGS = {
    "global": Constant(1, "cudaMemAttachGlobal", "CU_MEM_ATTACH_GLOBAL"),
    "host": Constant(2, "cudaMemAttachHost", "CU_MEM_ATTACH_HOST"),
    "single": Constant(4, "cudaMemAttachSingle", "CU_MEM_ATTACH_SINGLE"),
}
COPY_KINDS = {
    "host_to_host": Constant(0, "cudaMemcpyHostToHost"),
    "host_to_device": Constant(1, "cudaMemcpyHostToDevice"),
    "device_to_host": Constant(2, "cudaMemcpyDeviceToHost"),
    "device_to_device": Constant(3, "cudaMemcpyDeviceToDevice"),
    "default": Constant(4, "cudaMemcpyDefault"),
    "invalid": Constant(7, "7"),
}
ACCESS_ORDERS = {
    "invalid": Constant(0, "cudaMemcpySrcAccessOrderInvalid", "CU_MEMCPY_SRC_ACCESS_ORDER_INVALID"),
    "stream": Constant(1, "cudaMemcpySrcAccessOrderStream", "CU_MEMCPY_SRC_ACCESS_ORDER_STREAM"),
    "during_call": Constant(2, "cudaMemcpySrcAccessOrderDuringApiCall", "CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL"),
    "any": Constant(3, "cudaMemcpySrcAccessOrderAny", "CU_MEMCPY_SRC_ACCESS_ORDER_ANY"),
}
COPY_FLAGS = {
    "overlap": Constant(1, "cudaMemcpyFlagPreferOverlapWithCompute", "CU_MEMCPY_FLAG_PREFER_OVERLAP_WITH_COMPUTE"),
}
ADVICE = {
    "set_read_mostly": Constant(1, "cudaMemAdviseSetReadMostly", "CU_MEM_ADVISE_SET_READ_MOSTLY"),
    "unset_read_mostly": Constant(2, "cudaMemAdviseUnsetReadMostly", "CU_MEM_ADVISE_UNSET_READ_MOSTLY"),
    "set_preferred_location": Constant(3, "cudaMemAdviseSetPreferredLocation", "CU_MEM_ADVISE_SET_PREFERRED_LOCATION"),
    "unset_preferred_location": Constant(
        4, "cudaMemAdviseUnsetPreferredLocation", "CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION"
    ),
    "set_accessed_by": Constant(5, "cudaMemAdviseSetAccessedBy", "CU_MEM_ADVISE_SET_ACCESSED_BY"),
    "unset_accessed_by": Constant(6, "cudaMemAdviseUnsetAccessedBy", "CU_MEM_ADVISE_UNSET_ACCESSED_BY"),
}
RANGE_ATTRIBUTES = {
    "read_mostly": Constant(1, "cudaMemRangeAttributeReadMostly", "CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY"),
    "preferred_location": Constant(
        2, "cudaMemRangeAttributePreferredLocation", "CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION"
    ),
    "accessed_by": Constant(3, "cudaMemRangeAttributeAccessedBy", "CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY"),
    "last_prefetch_location": Constant(
        4, "cudaMemRangeAttributeLastPrefetchLocation", "CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION"
    ),
    "preferred_location_type": Constant(
        5, "cudaMemRangeAttributePreferredLocationType", "CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE"
    ),
    "preferred_location_id": Constant(
        6, "cudaMemRangeAttributePreferredLocationId", "CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID"
    ),
    "last_prefetch_location_type": Constant(
        7, "cudaMemRangeAttributeLastPrefetchLocationType", "CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE"
    ),
    "last_prefetch_location_id": Constant(
        8, "cudaMemRangeAttributeLastPrefetchLocationId", "CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID"
    ),
}
LOCATION_TYPES = {
    "device": Constant(1, "cudaMemLocationTypeDevice", "CU_MEM_LOCATION_TYPE_DEVICE"),
    "host": Constant(2, "cudaMemLocationTypeHost", "CU_MEM_LOCATION_TYPE_HOST"),
    "numa_node": Constant(3, "cudaMemLocationTypeHostNuma", "CU_MEM_LOCATION_TYPE_HOST_NUMA"),
    "nearest_numa_node": Constant(4, "cudaMemLocationTypeHostNumaCurrent", "CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT"),
}
DRIVER_MEMORY_TYPES = {
    "host": Constant(1, "CU_MEMORYTYPE_HOST"),
    "device": Constant(2, "CU_MEMORYTYPE_DEVICE"),
    "default": Constant(4, "CU_MEMORYTYPE_UNIFIED"),
}
POINTER_ATTRIBUTES = {
    "memory_type": Constant(2, "CU_POINTER_ATTRIBUTE_MEMORY_TYPE"),
    "is_managed": Constant(8, "CU_POINTER_ATTRIBUTE_IS_MANAGED"),
}
CAPTURE_MODES = {
    "global": Constant(0, "cudaStreamCaptureModeGlobal"),
    "thread_local": Constant(1, "cudaStreamCaptureModeThreadLocal"),
    "relaxed": Constant(2, "cudaStreamCaptureModeRelaxed"),
}
STREAM_FLAGS = {"blocking": Constant(0, "cudaStreamDefault"), "non_blocking": Constant(1, "cudaStreamNonBlocking")}
BUILT_IN_STREAMS = {
    "legacy": Constant(0, "0"),
    "per_thread": Constant(2, "cudaStreamPerThread", "CU_STREAM_PER_THREAD"),
}
EVENT_FLAGS = {"timed": Constant(0, "cudaEventDefault"), "untimed": Constant(2, "cudaEventDisableTiming")}

PROTECTIONS = {
    "none": Constant(0, "PROT_NONE"),
    "read": Constant(1, "PROT_READ"),
    "read_write": Constant(3, "PROT_READ | PROT_WRITE"),
}
MAP_FLAGS = {
    "shared": Constant(1, "MAP_SHARED"),
    "private": Constant(2, "MAP_PRIVATE"),
    "fixed": Constant(0x10, "MAP_FIXED"),
    "anonymous": Constant(0x20, "MAP_ANONYMOUS"),
    "fixed_no_replace": Constant(0x100000, "MAP_FIXED_NOREPLACE"),
}
PAGE_ADVICE = {
    "dont_need": Constant(4, "MADV_DONTNEED"),
    "dont_fork": Constant(10, "MADV_DONTFORK"),
    "huge_pages": Constant(14, "MADV_HUGEPAGE"),
    "no_huge_pages": Constant(15, "MADV_NOHUGEPAGE"),
    "populate": Constant(23, "MADV_POPULATE_WRITE"),
}
CAP_IPC_LOCK = 14

MEMORY_TYPES = {0: "unregistered", 1: "host", 2: "device", 3: "managed"}

DEVICE_ATTRIBUTES = {
    "cudaDevAttrMaxThreadsPerBlock": 1,
    "cudaDevAttrMaxBlockDimX": 2,
    "cudaDevAttrMaxBlockDimY": 3,
    "cudaDevAttrMaxBlockDimZ": 4,
    "cudaDevAttrMaxGridDimX": 5,
    "cudaDevAttrMaxGridDimY": 6,
    "cudaDevAttrMaxGridDimZ": 7,
    "cudaDevAttrMaxPitch": 11,
    "cudaDevAttrMultiProcessorCount": 16,
    "cudaDevAttrKernelExecTimeout": 17,
    "cudaDevAttrIntegrated": 18,
    "cudaDevAttrCanMapHostMemory": 19,
    "cudaDevAttrComputeMode": 20,
    "cudaDevAttrConcurrentKernels": 31,
    "cudaDevAttrAsyncEngineCount": 40,
    "cudaDevAttrUnifiedAddressing": 41,
    "cudaDevAttrComputeCapabilityMajor": 75,
    "cudaDevAttrComputeCapabilityMinor": 76,
    "cudaDevAttrManagedMemory": 83,
    "cudaDevAttrHostNativeAtomicSupported": 86,
    "cudaDevAttrPageableMemoryAccess": 88,
    "cudaDevAttrConcurrentManagedAccess": 89,
    "cudaDevAttrComputePreemptionSupported": 90,
    "cudaDevAttrCanUseHostPointerForRegisteredMem": 91,
    "cudaDevAttrHostRegisterSupported": 99,
    "cudaDevAttrPageableMemoryAccessUsesHostPageTables": 100,
    "cudaDevAttrDirectManagedMemAccessFromHost": 101,
    "cudaDevAttrHostRegisterReadOnlySupported": 113,
    "cudaDevAttrMpsEnabled": 133,
}
