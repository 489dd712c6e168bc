// core/image/exr_setup.h: what reading and writing EXR share. Private to core/image/.
#pragma once
#include <openexr.h>

static inline void lk_exr_ignore_message(exr_const_context_t exr, exr_result_t code, const char *message) {
    (void)exr, (void)code, (void)message;
}

// The defaults, but for printing errors.
static inline exr_context_initializer_t lk_exr_quiet_setup(void) {
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.error_handler_fn = lk_exr_ignore_message;
    return setup;
}
