/* One thread's call of printf, as listeners see it. */
#ifndef WARPSIM_EXEC_PRINTING_H
#define WARPSIM_EXEC_PRINTING_H

#include "exec/object.h"

/* A value that the format has taken. */
struct field {
    uint32_t offset, bytes; /* among the values */
    const char *conversion; /* where its % is in the format */
};

struct printing {
    const struct step *step;
    uint32_t lane;
    uint64_t values; /* the address at which the compiler has stored them; 0 if there are none */
    VEC(struct field) fields;
    const char *stray_string; /* a %s whose pointer is not null, and leads nowhere */
    bool is_understood;       /* false if a conversion is unknown, and so what it would take */
};

/* The local array that holds the values, and where they start in this lane's copy. Its `frame` is
 * NULL if they are anywhere else. */
static inline struct object printed_values(const struct printing *p, uint32_t *start) {
    struct object o = object_at(p->step, p->values);
    *start = (uint32_t)(p->values - o.base);
    o.frame = p->values - o.base < o.bytes ? o.frame : NULL;
    return o;
}

#endif
