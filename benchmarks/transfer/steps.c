/* memcpy a step at a time, which on some processors beats one call for a whole block. */
#include <string.h>

#define STEP_BYTES (64 * 1024)

void copy_in_steps(char *to, const char *from, size_t length) {
    for (size_t at = 0; at < length; at += STEP_BYTES) {
        memcpy(to + at, from + at, length - at < STEP_BYTES ? length - at : STEP_BYTES);
    }
}
