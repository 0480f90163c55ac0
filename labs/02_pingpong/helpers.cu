// What only the checks call. It is compiled after the student's file, so names start with "case_".

// CUDA has no call that asks whether access is enabled, but only then can it be disabled.
void case_end_access(int *enabled, int case_devices) {
    for (int device = 0; device < case_devices; device++) {
        CUDA_CHECK(cudaSetDevice(device));
        for (int peer = 0; peer < case_devices; peer++)
            *enabled++ = peer != device && cudaDeviceDisablePeerAccess(peer) == cudaSuccess;
    }
    cudaGetLastError();
}

// Releases a message, and returns whether it was pinned. If so, it is copied to `message`, which is
// device memory, so that the simulator sees an allocation that is too small.
bool case_take_message(double *message, double *made, int count) {
    struct cudaPointerAttributes place;
    CUDA_CHECK(cudaPointerGetAttributes(&place, made));
    if (place.type == cudaMemoryTypeHost) {
        CUDA_CHECK(cudaMemcpy(message, made, count * sizeof(double), cudaMemcpyHostToDevice));
        CUDA_CHECK(cudaFreeHost(made));
    } else if (place.type != cudaMemoryTypeUnregistered) {
        CUDA_CHECK(cudaFree(made));
    }
    return place.type == cudaMemoryTypeHost;
}

// What a receiver does next in the game. It races with a hop that is still on its way.
void case_read_inbox(struct player p) {
    size_t bytes = p.count * sizeof(double);
    CUDA_CHECK(cudaSetDevice(p.device));
    CUDA_CHECK(cudaMemcpyAsync(p.staging, p.inbox, bytes, cudaMemcpyDefault, p.stream));
}

// The hop for checks that must not rest on POINTs 4 and 5.
void case_hop(struct player to, struct player from) {
    CUDA_CHECK(cudaMemcpy(to.inbox, from.outbox, from.count * sizeof(double), cudaMemcpyDefault));
    if (!to.on_host && !from.on_host) // only between devices can cudaMemcpy return early
        CUDA_CHECK(cudaDeviceSynchronize());
}

static int *case_hops;

void case_count_hops_in(int *hops) {
    case_hops = hops;
}

void case_counted_hop(struct player to, struct player from) {
    ++*case_hops;
    case_hop(to, from);
}

// A made-up link takes case_times[i] for 8 << i bytes, and notes the sizes that it is asked about.
static const double *case_times;
static int case_time_count, case_asks_left;
static size_t *case_next_ask;

void case_make_link(const double *seconds, int seconds_count, size_t *asked, int asked_count) {
    case_times = seconds;
    case_time_count = seconds_count;
    case_next_ask = asked;
    case_asks_left = asked_count;
}

double case_link_seconds(size_t bytes) {
    if (case_asks_left > 0) {
        case_asks_left--;
        *case_next_ask++ = bytes;
    }
    int i = 0;
    while (i < case_time_count - 1 && (size_t)8 << i < bytes)
        i++;
    return case_times[i];
}
