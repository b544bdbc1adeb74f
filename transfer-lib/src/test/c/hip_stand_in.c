/* libamdhip64 for tests. The real header declares every function, so the compiler checks each signature. */
#include <hip/hip_runtime_api.h>

#include "gpu_model.h"

_Static_assert((int)hipErrorInvalidValue == MODEL_INVALID_VALUE && (int)hipErrorOutOfMemory == MODEL_OUT_OF_MEMORY &&
                   (int)hipErrorPeerAccessAlreadyEnabled == MODEL_PEER_ACCESS_ALREADY_ENABLED,
               "the model's numbers are HIP's");

/* As in HIP, every thread starts on device 0. */
static _Thread_local int current;

const char *hipGetErrorName(hipError_t status) { return model_status_name(status); }
hipError_t hipGetLastError(void) { return hipSuccess; }
hipError_t hipGetDeviceCount(int *count) { return model_device_count(count); }

hipError_t hipGetDevice(int *device) {
    *device = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int device) {
    if (model_check_device(device)) return hipErrorInvalidDevice;
    current = device;
    return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int length, hipDevice_t device) { return model_name(name, length, device); }
hipError_t hipDeviceGetPCIBusId(char *id, int length, int device) { return model_bus_id(id, length, device); }
hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) { return model_can_access(can, device, peer); }

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned int flags) {
    return flags ? hipErrorInvalidValue : model_enable_access(current, peer);
}

hipError_t hipMalloc(void **base, size_t size) { return model_allocate(current, (uintptr_t *)base, size); }
hipError_t hipFree(void *base) { return model_free((uintptr_t)base); }

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t address) {
    return model_extent((uintptr_t *)base, size, (uintptr_t)address);
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *address) {
    return model_export(current, handle->reserved, (uintptr_t)address);
}

hipError_t hipIpcOpenMemHandle(void **base, hipIpcMemHandle_t handle, unsigned int flags) {
    if (flags != hipIpcMemLazyEnablePeerAccess) return hipErrorInvalidValue;
    return model_open(current, (uintptr_t *)base, handle.reserved);
}

hipError_t hipIpcCloseMemHandle(void *base) { return model_close(current, (uintptr_t)base); }

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags) {
    return flags > hipStreamNonBlocking ? hipErrorInvalidValue : model_create_stream(current, (void **)stream);
}

hipError_t hipStreamDestroy(hipStream_t stream) { return model_destroy_stream(current, stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return model_synchronize(current, stream); }

hipError_t hipMemcpyAsync(void *to, const void *from, size_t length, hipMemcpyKind kind, hipStream_t stream) {
    if (kind != hipMemcpyDefault) return hipErrorInvalidMemcpyDirection;
    return model_copy(current, stream, (uintptr_t)to, (uintptr_t)from, length);
}

hipError_t hipMemsetAsync(void *to, int value, size_t length, hipStream_t stream) {
    return model_fill(current, stream, (uintptr_t)to, value, length);
}
