/* What every OpenCL call goes through: the loader's table, the lock, handles, errors and queries.
 */
#ifndef WARPSIM_FRONT_OPENCL_API_H
#define WARPSIM_FRONT_OPENCL_API_H

#include "front/opencl/cl.h"
#include "front/opencl/slots.h"
#include "front/process/process.h"

typedef void any_function(void);
extern any_function *dispatch[SLOT_COUNT];

/* Begins the definition of a call, and gives it its place in the table. */
#define ENTRY(type, name, ...)                                                                     \
    static type name(__VA_ARGS__);                                                                 \
    __attribute__((constructor)) static void enter_##name(void) {                                  \
        dispatch[SLOT_##name] = (any_function *)(name);                                            \
    }                                                                                              \
    static type name(__VA_ARGS__)

/* Holds the lock until the function returns, and then records the call. */
#define IN_CALL                                                                                    \
    __attribute__((cleanup(call_leave), unused)) const char *outer = call_enter(__func__)
const char *call_enter(const char *name);
void call_leave(const char *const *outer);

/* Names a mistake in the running call, and returns the error. */
#define REFUSE(error, kind, ...) (refuse(error, #error, kind, __VA_ARGS__), (error))
void refuse(cl_int error, const char *error_name, enum kind kind, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* For a call that makes something: stores the status, and returns `made`. */
void *outcome(cl_int *status, cl_int error, void *made);

enum handle_kind { A_CONTEXT, A_QUEUE, A_BUFFER, A_PROGRAM, A_KERNEL, AN_EVENT };

/* The start of every object. It outlasts its last release, so a stale handle is always noticed. */
struct handle {
    any_function **dispatch;
    enum handle_kind kind;
    cl_uint users;
    struct handle *parent, *context; /* it keeps its parent alive */
    void (*end)(void *object);
    struct place released_at;
};

void *handle_make(size_t bytes, enum handle_kind kind, void *parent, void (*end)(void *object));
/* The error for a handle that is not a live one of this kind, after a finding. */
cl_int handle_check(const void *object, enum handle_kind kind);
/* The same for one that must also share a context with `other`. */
cl_int handle_check_beside(const void *object, enum handle_kind kind, const void *other);
void *handle_retain(void *object);
void handle_release(void *object);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cl_int failure = (call);                                                                   \
        if (failure)                                                                               \
            return failure;                                                                        \
    } while (0)

/* Where the answer to a clGet...Info goes. */
struct query {
    size_t room;
    void *to;
    size_t *bytes;
};
#define QUERY_PARAMETERS cl_uint what, size_t room, void *to, size_t *bytes
#define QUERY ((struct query){room, to, bytes})

cl_int answer(struct query query, const void *value, size_t bytes);
#define ANSWER(type, ...) answer(QUERY, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))
#define ANSWER_TEXT(text) answer(QUERY, text, strlen(text) + 1)

#endif
