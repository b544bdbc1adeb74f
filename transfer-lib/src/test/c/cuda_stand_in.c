/* libcuda for tests. The real header checks each signature, and its macros give each function its versioned name. */
#include <cuda.h>

#include "gpu_model.h"

_Static_assert((int)CUDA_ERROR_OUT_OF_MEMORY == MODEL_OUT_OF_MEMORY &&
                   (int)CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED == MODEL_PEER_ACCESS_ALREADY_ENABLED,
               "the model's numbers are CUDA's");

/* A CUdevice is not promised to be the ordinal, so here it is not. */
#define FIRST_DEVICE 100
#define MAX_DEPTH 8

struct CUctx_st {
    int ordinal;
};
static struct CUctx_st primary[] = {{0}, {1}};
static int initialized;

/* As in CUDA, a thread starts with no context. */
static _Thread_local CUcontext stack[MAX_DEPTH];
static _Thread_local int depth;
#define IN_CONTEXT(call) (depth ? (CUresult)(call) : CUDA_ERROR_INVALID_CONTEXT)
#define CURRENT (stack[depth - 1]->ordinal)

CUresult cuGetErrorName(CUresult status, const char **name) {
    *name = model_status_name(status);
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned int flags) { return flags ? CUDA_ERROR_INVALID_VALUE : model_device_count(&initialized); }
CUresult cuDeviceGetCount(int *count) { return initialized ? model_device_count(count) : CUDA_ERROR_NOT_INITIALIZED; }

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = FIRST_DEVICE + ordinal;
    return model_check_device(ordinal);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    return model_name(name, length, device - FIRST_DEVICE);
}

CUresult cuDeviceGetPCIBusId(char *id, int length, CUdevice device) {
    return model_bus_id(id, length, device - FIRST_DEVICE);
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer) {
    return model_can_access(can, device - FIRST_DEVICE, peer - FIRST_DEVICE);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (model_check_device(device - FIRST_DEVICE)) return CUDA_ERROR_INVALID_DEVICE;
    *context = &primary[device - FIRST_DEVICE];
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    if (!context || depth == MAX_DEPTH) return CUDA_ERROR_INVALID_CONTEXT;
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
    *context = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags) {
    return flags ? CUDA_ERROR_INVALID_VALUE : IN_CONTEXT(model_enable_access(CURRENT, peer->ordinal));
}

CUresult cuMemAlloc(CUdeviceptr *base, size_t size) {
    return IN_CONTEXT(model_allocate(CURRENT, (uintptr_t *)base, size));
}

CUresult cuMemFree(CUdeviceptr base) { return IN_CONTEXT(model_free(base)); }

CUresult cuMemGetAddressRange(CUdeviceptr *base, size_t *size, CUdeviceptr address) {
    return IN_CONTEXT(model_extent((uintptr_t *)base, size, address));
}

CUresult cuIpcGetMemHandle(CUipcMemHandle *handle, CUdeviceptr address) {
    return IN_CONTEXT(model_export(CURRENT, handle->reserved, address));
}

CUresult cuIpcOpenMemHandle(CUdeviceptr *base, CUipcMemHandle handle, unsigned int flags) {
    if (flags != CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS) return CUDA_ERROR_INVALID_VALUE;
    return IN_CONTEXT(model_open(CURRENT, (uintptr_t *)base, handle.reserved));
}

CUresult cuIpcCloseMemHandle(CUdeviceptr base) { return IN_CONTEXT(model_close(CURRENT, base)); }

CUresult cuStreamCreate(CUstream *stream, unsigned int flags) {
    if (flags > CU_STREAM_NON_BLOCKING) return CUDA_ERROR_INVALID_VALUE;
    return IN_CONTEXT(model_create_stream(CURRENT, (void **)stream));
}

CUresult cuStreamDestroy(CUstream stream) { return IN_CONTEXT(model_destroy_stream(CURRENT, stream)); }
CUresult cuStreamSynchronize(CUstream stream) { return IN_CONTEXT(model_synchronize(CURRENT, stream)); }

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t length, CUstream stream) {
    return IN_CONTEXT(model_copy(CURRENT, stream, to, from, length));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t length, CUstream stream) {
    return IN_CONTEXT(model_fill(CURRENT, stream, to, value, length));
}
