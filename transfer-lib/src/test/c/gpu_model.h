/*
 * The GPUs behind the stand-ins for HIP and CUDA: device memory is shared memory, and everything that goes wrong on real
 * hardware goes wrong here.
 *
 * - The host cannot touch a device pointer: it points into a PROT_NONE reservation. New memory holds garbage.
 * - Nothing queued on a stream happens before that stream is synchronized.
 * - A handle names a whole allocation, and opens neither in its own process nor twice for one device.
 * - A device reaches another's memory only where there is peer access, and a mapping only if it opened it itself.
 *
 * Two GPUs exist. STAND_IN_VISIBLE_GPUS, such as "1,0", picks and orders those that a process sees.
 * Compile with -DNO_PEER_ACCESS for two that cannot reach each other.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The numbers that HIP and CUDA share. */
enum model_status {
    MODEL_OK = 0,
    MODEL_INVALID_VALUE = 1,
    MODEL_OUT_OF_MEMORY = 2,
    MODEL_NO_DEVICE = 100,
    MODEL_INVALID_DEVICE = 101,
    MODEL_INVALID_CONTEXT = 201,
    MODEL_ALREADY_MAPPED = 208,
    MODEL_PEER_ACCESS_UNSUPPORTED = 217,
    MODEL_INVALID_HANDLE = 400,
    MODEL_PEER_ACCESS_ALREADY_ENABLED = 704,
};

#define MODEL_HANDLE_BYTES 64

const char *model_status_name(int status);
int model_device_count(int *count);
int model_check_device(int device);
int model_name(char *text, int length, int device);
int model_bus_id(char *text, int length, int device);
int model_can_access(int *can, int device, int peer);

/* Below, `current` is the calling thread's device. */
int model_enable_access(int current, int peer);
int model_allocate(int current, uintptr_t *base, size_t size);
int model_free(uintptr_t base);
int model_extent(uintptr_t *base, size_t *size, uintptr_t address);
int model_export(int current, char handle[MODEL_HANDLE_BYTES], uintptr_t address);
int model_open(int current, uintptr_t *base, const char handle[MODEL_HANDLE_BYTES]);
int model_close(int current, uintptr_t base);
int model_create_stream(int current, void **stream);
int model_destroy_stream(int current, void *stream);
int model_copy(int current, void *stream, uintptr_t to, uintptr_t from, size_t length);
int model_fill(int current, void *stream, uintptr_t to, int value, size_t length);
int model_synchronize(int current, void *stream);

#pragma GCC visibility pop

/* For tests: what this process holds now, and how many copies it has queued so far. */
struct stand_in_counts {
    long allocations, mappings, streams, copies;
};
void stand_in_counts(struct stand_in_counts *counts);
