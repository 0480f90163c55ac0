// What the shim that grader/checks/shim.py generates is built from. It is compiled together with
// the student's file, so every name here starts with "kit_".
#ifndef WARPLAB_SHIM_CUH
#define WARPLAB_SHIM_CUH

#include <stdlib.h>
#include <type_traits>

#include "kit.h"

// The type of a variable that can be passed for a parameter of type T.
template <typename T> using kit_plain = std::decay_t<T>;

template <typename T> constexpr bool kit_is_whole = std::is_integral_v<T> || std::is_enum_v<T>;

template <typename T> void kit_take(T &argument) {
    if constexpr (kit_is_whole<T> || std::is_pointer_v<T>)
        argument = (T)kit_next_value().bits;
    else
        argument = (T)kit_next_value().real;
}

template <typename Sent, typename T>
void kit_send_as(const char *field, enum check_type type, const T *first, size_t step, int count) {
    Sent *values = (Sent *)calloc(count, sizeof(Sent));
    for (int i = 0; i < count; i++)
        values[i] = (Sent) * (const T *)((const char *)first + i * step);
    kit_send(field, type, values, count);
    free(values);
}

// `first` lies in the first of `count` rows of `step` bytes.
template <typename T> void kit_give(const char *field, const T *first, size_t step, int count) {
    if constexpr (std::is_pointer_v<T>)
        kit_keep((const void *)*first);
    else if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(uint64_t))
        kit_send_as<uint64_t>(field, CHECK_UINT64, first, step, count);
    else if constexpr (kit_is_whole<T>)
        kit_send_as<int64_t>(field, CHECK_INT64, first, step, count);
    else if constexpr (std::is_same_v<T, float>)
        kit_send_as<float>(field, CHECK_FLOAT, first, step, count);
    else
        kit_send_as<double>(field, CHECK_DOUBLE, first, step, count);
}

#endif
