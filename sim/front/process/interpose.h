/* Standing in for functions of the C library, in the program and in all its libraries. */
#ifndef WARPSIM_FRONT_PROCESS_INTERPOSE_H
#define WARPSIM_FRONT_PROCESS_INTERPOSE_H

#include <dlfcn.h>

/* Starts the definition that takes the place of `name`. */
#define INTERPOSE(type, name, ...)                                                                 \
    type interposed_##name(__VA_ARGS__) __asm__(#name);                                            \
    __attribute__((visibility("default"))) type interposed_##name(__VA_ARGS__)

/* The function that would have been called. */
#define ORIGINAL(name)                                                                             \
    ({                                                                                             \
        static void *known;                                                                        \
        if (!__atomic_load_n(&known, __ATOMIC_RELAXED))                                            \
            __atomic_store_n(&known, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED);                   \
        (__typeof__(&interposed_##name))__atomic_load_n(&known, __ATOMIC_RELAXED);                 \
    })

#endif
