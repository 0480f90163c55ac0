// Lab 02: ping-pong between two GPUs. The handout is labs/02_pingpong/README.md.
//
// Devices are not always numbers 0 and 1: use the numbers that you are given.
// Keep each POINT's name and parameters as they are. You may add helpers, kernels and macros.
#include "pingpong.cuh" // in labs/02_pingpong: read it first

// POINT 1 (2 marks): if devices a and b both have unified addressing and each can access the
// other, enable peer access both ways and return LINK_PEER. If not, enable nothing, and return
// LINK_NO_UNIFIED_ADDRESSING or LINK_NO_PEER_ACCESS.
// Check it: make check LAB=02 POINT=1
enum link enable_peers(int a, int b) {
    // TODO: your code here (about 14 lines)
    return NOT_WRITTEN(1);
}

// POINT 2 (1 mark): disable the access that enable_peers(a, b) enabled, and no other.
// Check it: make check LAB=02 POINT=2
void disable_peers(int a, int b) {
    // TODO: your code here (about 4 lines)
    NOT_WRITTEN(2);
}

// POINT 3 (1 mark): a new message in pinned host memory: `count` doubles, each set to `value`.
// count >= 1. The driver releases it with cudaFreeHost.
// Check it: make check LAB=02 POINT=3
double *new_message(int count, double value) {
    // TODO: your code here (about 5 lines)
    return NOT_WRITTEN(3);
}

// POINT 4 (2 marks): copy the from.count doubles of from.outbox to to.inbox, straight from one
// GPU to the other. Work that is started afterwards must find them there.
// Check it: make check LAB=02 POINT=4
void hop_direct(struct player to, struct player from) {
    // TODO: your code here (about 2 lines)
    NOT_WRITTEN(4);
}

// POINT 5 (2 marks): the same hop for GPUs without peer access, by way of from.staging.
// Check it: make check LAB=02 POINT=5
void hop_staged(struct player to, struct player from) {
    // TODO: your code here (about 5 lines)
    NOT_WRITTEN(5);
}

// POINT 6 (2 marks): play `trials` trials, numbered from 0. In an even one, a's message hops to b;
// in an odd one, b's hops to a. After each hop(to, from), the receiver must answer().
// Check it: make check LAB=02 POINT=6
void ping_pong(hop_function hop, struct player a, struct player b, int trials) {
    // TODO: your code here (about 6 lines)
    NOT_WRITTEN(6);
}

// POINT 7 (2 marks): whether the p.count doubles in p.inbox are exactly those of `expected`, a
// host array. p may be a GPU or the host, so copy with cudaMemcpyDefault.
// Check it: make check LAB=02 POINT=7
bool arrived(struct player p, const double *expected) {
    // TODO: your code here (about 5 lines)
    return NOT_WRITTEN(7);
}

// POINT 8 (2 marks): the seconds that one hop(to, from) takes. Hop once to warm up, then time
// `repeats` hops with events on from.device, and take the mean. Destroy the events.
// Check it: make check LAB=02 POINT=8
double time_hop(hop_function hop, struct player to, struct player from, int repeats) {
    // TODO: your code here (about 15 lines)
    return NOT_WRITTEN(8);
}

// POINT 9 (3 marks): call seconds_for(bytes) for 8, 16, 32, ... bytes, up to and including
// most_bytes, a power of two, and fit a line to the times by least squares, each weighted by
// 1 / time^2. The handout has the formulas.
// Check it: make check LAB=02 POINT=9
struct fit sweep(timer_function seconds_for, size_t most_bytes) {
    // TODO: your code here (about 15 lines)
    return NOT_WRITTEN(9);
}

// POINT 10 (3 marks): queue both players' messages to travel at once, on the players' two streams,
// and then answer_async() for each. Order the streams with the players' events; the host must not
// wait. Either player may be the host, so copy with cudaMemcpyAsync and cudaMemcpyDefault.
// Check it: make check LAB=02 POINT=10
void exchange(struct player a, struct player b) {
    // TODO: your code here (about 9 lines)
    NOT_WRITTEN(10);
}
