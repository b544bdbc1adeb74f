#define _GNU_SOURCE
#include "gpu_model.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GPUS 2
#define GPU_BYTES (64UL << 30)
#define GARBAGE_BYTES (1UL << 20)

/* An allocation of this process, or another's that one of our devices has opened. */
struct block {
    struct block *next;
    uintptr_t base;
    char *bytes;
    size_t size;
    ino_t inode;
    int gpu;
    int descriptor; /* -1 for a mapping */
    int opener;
};

/* Its last bytes matter, so that a handle passed wrongly or in part does not open. */
struct handle {
    char padding[32];
    int pid, descriptor;
    uint64_t size, inode, gpu;
};
_Static_assert(sizeof(struct handle) == MODEL_HANDLE_BYTES, "a handle fills the vendor's struct");

struct work {
    struct work *next;
    char *to;
    const char *from; /* NULL for a fill */
    size_t length;
    int value;
};

struct stream {
    int device;
    struct work *first, **last;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;
static bool enabled[GPUS][GPUS];
static struct stand_in_counts counts;
static int visible[GPUS], visible_count;

static void unlock(int *unused) {
    (void)unused;
    pthread_mutex_unlock(&lock);
}
#define LOCK_UNTIL_RETURN __attribute__((cleanup(unlock))) int held = pthread_mutex_lock(&lock)

__attribute__((constructor)) static void read_visible_gpus(void) {
    const char *list = getenv("STAND_IN_VISIBLE_GPUS");
    for (const char *at = list ? list : "0,1"; *at && visible_count < GPUS; at++) {
        if (*at >= '0' && *at < '0' + GPUS) visible[visible_count++] = *at - '0';
    }
}

static bool linked(int gpu, int other) {
#ifdef NO_PEER_ACCESS
    return gpu == other;
#else
    return gpu < GPUS && other < GPUS;
#endif
}

void stand_in_counts(struct stand_in_counts *out) {
    LOCK_UNTIL_RETURN;
    *out = counts;
}

const char *model_status_name(int status) {
    switch (status) {
    case MODEL_INVALID_VALUE: return "InvalidValue";
    case MODEL_OUT_OF_MEMORY: return "OutOfMemory";
    case MODEL_NO_DEVICE: return "NoDevice";
    case MODEL_INVALID_DEVICE: return "InvalidDevice";
    case MODEL_INVALID_CONTEXT: return "InvalidContext";
    case MODEL_ALREADY_MAPPED: return "AlreadyMapped";
    case MODEL_PEER_ACCESS_UNSUPPORTED: return "PeerAccessUnsupported";
    case MODEL_INVALID_HANDLE: return "InvalidHandle";
    default: return "Unknown";
    }
}

int model_device_count(int *count) {
    *count = visible_count;
    return visible_count ? MODEL_OK : MODEL_NO_DEVICE;
}

int model_check_device(int device) {
    return device >= 0 && device < visible_count ? MODEL_OK : MODEL_INVALID_DEVICE;
}

int model_name(char *text, int length, int device) {
    snprintf(text, length, "Stand-in GPU");
    return model_check_device(device);
}

int model_bus_id(char *text, int length, int device) {
    if (model_check_device(device)) return MODEL_INVALID_DEVICE;
    snprintf(text, length, "0000:%02X:00.0", 0xA1 + visible[device]);
    return MODEL_OK;
}

int model_can_access(int *can, int device, int peer) {
    if (model_check_device(device) || model_check_device(peer)) return MODEL_INVALID_DEVICE;
    *can = device != peer && linked(visible[device], visible[peer]);
    return MODEL_OK;
}

int model_enable_access(int current, int peer) {
    LOCK_UNTIL_RETURN;
    if (model_check_device(peer) || peer == current) return MODEL_INVALID_DEVICE;
    if (!linked(visible[current], visible[peer])) return MODEL_PEER_ACCESS_UNSUPPORTED;
    if (enabled[visible[current]][visible[peer]]) return MODEL_PEER_ACCESS_ALREADY_ENABLED;
    enabled[visible[current]][visible[peer]] = true;
    return MODEL_OK;
}

static struct block *find(uintptr_t address) {
    struct block *block = blocks;
    while (block && address - block->base >= block->size) block = block->next;
    return block;
}

static struct block *add(int descriptor, size_t size, int gpu) {
    struct stat file;
    fstat(descriptor, &file);
    struct block *block = malloc(sizeof *block);
    *block = (struct block){
        .next = blocks,
        .base = (uintptr_t)mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
        .bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0),
        .size = size,
        .inode = file.st_ino,
        .gpu = gpu,
        .descriptor = descriptor,
    };
    return blocks = block;
}

static void drop(struct block *block) {
    struct block **link = &blocks;
    while (*link != block) link = &(*link)->next;
    *link = block->next;
    munmap((void *)block->base, block->size);
    munmap(block->bytes, block->size);
    free(block);
}

int model_allocate(int current, uintptr_t *base, size_t size) {
    LOCK_UNTIL_RETURN;
    if (size == 0) return MODEL_INVALID_VALUE;
    int descriptor = size > GPU_BYTES ? -1 : memfd_create("gpu-stand-in", MFD_CLOEXEC);
    if (descriptor < 0 || ftruncate(descriptor, size)) return MODEL_OUT_OF_MEMORY;
    struct block *block = add(descriptor, size, visible[current]);
    memset(block->bytes, 0xA5, size < GARBAGE_BYTES ? size : GARBAGE_BYTES);
    *base = block->base;
    counts.allocations++;
    return MODEL_OK;
}

int model_free(uintptr_t base) {
    LOCK_UNTIL_RETURN;
    struct block *block = find(base);
    if (!block || block->base != base || block->descriptor < 0) return MODEL_INVALID_VALUE;
    close(block->descriptor);
    drop(block);
    counts.allocations--;
    return MODEL_OK;
}

int model_extent(uintptr_t *base, size_t *size, uintptr_t address) {
    LOCK_UNTIL_RETURN;
    struct block *block = find(address);
    if (!block) return MODEL_INVALID_VALUE;
    *base = block->base;
    *size = block->size;
    return MODEL_OK;
}

int model_export(int current, char out[MODEL_HANDLE_BYTES], uintptr_t address) {
    LOCK_UNTIL_RETURN;
    struct block *block = find(address);
    if (!block || block->descriptor < 0) return MODEL_INVALID_VALUE;
    if (block->gpu != visible[current]) return MODEL_INVALID_CONTEXT;
    struct handle handle = {"", getpid(), block->descriptor, block->size, block->inode, block->gpu};
    memcpy(out, &handle, sizeof handle);
    return MODEL_OK;
}

int model_open(int current, uintptr_t *base, const char in[MODEL_HANDLE_BYTES]) {
    LOCK_UNTIL_RETURN;
    struct handle handle;
    memcpy(&handle, in, sizeof handle);
    if (handle.pid == getpid()) return MODEL_INVALID_CONTEXT;
    if (!linked(visible[current], handle.gpu)) return MODEL_PEER_ACCESS_UNSUPPORTED;
    for (struct block *block = blocks; block; block = block->next) {
        if (block->inode == handle.inode && block->opener == current) return MODEL_ALREADY_MAPPED;
    }
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", handle.pid, handle.descriptor);
    if (stat(path, &file) || file.st_ino != handle.inode) return MODEL_INVALID_HANDLE;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return MODEL_INVALID_HANDLE;
    struct block *block = add(descriptor, handle.size, handle.gpu);
    close(descriptor);
    block->descriptor = -1;
    block->opener = current;
    *base = block->base;
    counts.mappings++;
    return MODEL_OK;
}

int model_close(int current, uintptr_t base) {
    LOCK_UNTIL_RETURN;
    struct block *block = find(base);
    if (!block || block->base != base || block->descriptor >= 0) return MODEL_INVALID_VALUE;
    if (block->opener != current) return MODEL_INVALID_CONTEXT;
    drop(block);
    counts.mappings--;
    return MODEL_OK;
}

int model_create_stream(int current, void **out) {
    LOCK_UNTIL_RETURN;
    struct stream *stream = malloc(sizeof *stream);
    *stream = (struct stream){.device = current, .last = &stream->first};
    *out = stream;
    counts.streams++;
    return MODEL_OK;
}

int model_destroy_stream(int current, void *stream) {
    int status = model_synchronize(current, stream);
    if (status) return status;
    LOCK_UNTIL_RETURN;
    free(stream);
    counts.streams--;
    return MODEL_OK;
}

/* Where the bytes really are, or NULL if this device may not touch them. Any unknown address is the host's. */
static char *resolve(int current, uintptr_t address, size_t length) {
    struct block *block = find(address);
    if (!block) return (char *)address;
    bool reachable = block->descriptor < 0 ? block->opener == current
                                           : block->gpu == visible[current] || enabled[visible[current]][block->gpu];
    size_t offset = address - block->base;
    return reachable && length <= block->size - offset ? block->bytes + offset : NULL;
}

static int enqueue(int current, struct stream *stream, struct work work) {
    if (!stream || stream->device != current) return MODEL_INVALID_HANDLE;
    if (!work.to) return MODEL_INVALID_VALUE;
    *stream->last = memcpy(malloc(sizeof work), &work, sizeof work);
    stream->last = &(*stream->last)->next;
    return MODEL_OK;
}

int model_copy(int current, void *stream, uintptr_t to, uintptr_t from, size_t length) {
    LOCK_UNTIL_RETURN;
    struct work work = {.to = resolve(current, to, length), .from = resolve(current, from, length), .length = length};
    counts.copies++;
    return work.from ? enqueue(current, stream, work) : MODEL_INVALID_VALUE;
}

int model_fill(int current, void *stream, uintptr_t to, int value, size_t length) {
    LOCK_UNTIL_RETURN;
    struct work work = {.to = resolve(current, to, length), .length = length, .value = value};
    return find(to) ? enqueue(current, stream, work) : MODEL_INVALID_VALUE;
}

int model_synchronize(int current, void *opaque) {
    struct stream *stream = opaque;
    if (!stream || stream->device != current) return MODEL_INVALID_HANDLE;
    while (stream->first) {
        struct work *work = stream->first;
        if (work->from) {
            memmove(work->to, work->from, work->length);
        } else if (work->value || madvise(work->to, work->length, MADV_REMOVE)) {
            /* Punching a hole is the way to zero that leaves a large region costing no memory. */
            memset(work->to, work->value, work->length);
        }
        stream->first = work->next;
        free(work);
    }
    stream->last = &stream->first;
    return MODEL_OK;
}
