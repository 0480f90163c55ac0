#include "front/cuda/imports.h"

#include "front/cuda/stream.h"

#include <dlfcn.h>
#include <link.h>

#define EIGHT(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7)
#define STAND_INS(X) EIGHT(X, 0) EIGHT(X, 01) EIGHT(X, 02) EIGHT(X, 03) EIGHT(X, 04) EIGHT(X, 05)

static VEC(const char *) missing;

static void refuse(size_t index) {
    struct finding f;
    process_lock();
    finding_start(&f, KIND_UNSUPPORTED, place_here(), "warpsim does not know the call %s",
                  missing.at[index]);
    finding_fix(&f, "docs/warpsim.md lists what is modelled. Run this program on a GPU.");
    process_fail(&f);
}

#define DEFINE(n)                                                                                  \
    static void stand_in_##n(void) {                                                               \
        refuse(n);                                                                                 \
    }
STAND_INS(DEFINE)
#define NAME(n) stand_in_##n,
static void (*const stand_ins[])(void) = {STAND_INS(NAME)};

/* `--default-stream per-thread` imports each function under a second name. */
static void *replacement(const char *name) {
    const char *suffix = strrchr(name, '_');
    if (suffix && (!strcmp(suffix, "_ptsz") || !strcmp(suffix, "_ptds"))) {
        char *plain = xstrndup(name, (size_t)(suffix - name));
        void *function = dlsym(RTLD_DEFAULT, plain);
        free(plain);
        per_thread_streams = true;
        if (function)
            return function;
    }
    return missing.count < COUNT(stand_ins) ? (void *)stand_ins[PUSH(missing, name)] : NULL;
}

void imports_patch(void) {
    struct link_map *program;
    uintptr_t values[DT_NUM] = {0};
    if (dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &program))
        return;
    for (const ElfW(Dyn) *entry = program->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            values[entry->d_tag] = entry->d_un.d_ptr;
    const ElfW(Rela) *slots = (const void *)values[DT_JMPREL];
    const ElfW(Sym) *symbols = (const void *)values[DT_SYMTAB];
    for (size_t i = 0; slots && symbols && i < values[DT_PLTRELSZ] / sizeof *slots; i++) {
        const char *name =
            (char *)values[DT_STRTAB] + symbols[ELF64_R_SYM(slots[i].r_info)].st_name;
        if (strncmp(name + strspn(name, "_"), "cuda", 4) != 0 || dlsym(RTLD_DEFAULT, name))
            continue;
        void *function = replacement(name);
        if (function)
            *(void **)(program->l_addr + slots[i].r_offset) = function;
    }
}
