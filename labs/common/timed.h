// A performance POINT's large case, which the grader runs on a GPU or else times on the
// model, where `right` and `limit` go unused:
//
//     if (timed_case("a map over 2^27 floats")) {
//         ...make the inputs, call the student's function once and see whether it is right...
//         timed_result(timed_seconds(run, &inputs), timed_copy_seconds(bytes), right);
//     }
#ifndef WARPLAB_TIMED_H
#define WARPLAB_TIMED_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// Starts the case "timed", if the grader asked for it by that name.
bool timed_case(const char *about);

// The median time of run(context), after a warm-up. `run` must wait for the device.
double timed_seconds(void (*run)(void *context), void *context);

// `limit` is the least time that the card could take, or 0 if nothing sets one.
void timed_result(double seconds, double limit, bool right);

// CUDA labs only: the time of a device-to-device copy that reads and writes `bytes` in all.
double timed_copy_seconds(size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
