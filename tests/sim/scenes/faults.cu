// Each fault of warpsim.h, and what the runtime then says.
#include "../../../sim/include/warpsim.h"

#include <cstdio>
#include <dlfcn.h>

static void show(const char *fault, double value) {
    auto sim = (const warpsim_api *)dlsym(RTLD_DEFAULT, WARPSIM_API_SYMBOL);
    int known = sim->inject(fault, value), unified, can;
    int launch = cudaGetLastError(), wait = cudaDeviceSynchronize(), then = cudaGetLastError();
    cudaDeviceProp properties;
    cudaGetDeviceProperties(&properties, 1);
    cudaDeviceGetAttribute(&unified, cudaDevAttrUnifiedAddressing, 1);
    cudaDeviceCanAccessPeer(&can, 0, 1);
    cudaEvent_t start, stop;
    float ms;
    cudaEventCreate(&start), cudaEventCreate(&stop), cudaEventRecord(start), cudaEventRecord(stop);
    cudaEventSynchronize(stop), cudaEventElapsedTime(&ms, stop, start);
    printf("%s %d: errors %d %d %d, unified %d %d, peer %d, an hour %d\n", fault, known, launch,
           wait, then, properties.unifiedAddressing, unified, can, ms == -3.6e6f);
    sim->inject("none", 0);
}

int main() {
    show("launch-error", cudaErrorInvalidValue);
    show("kernel-error", cudaErrorIllegalAddress);
    show("not-unified", 1);
    show("no-peers", 0);
    show("elapsed-ms", 3.6e6);
    show("misspelt", 1);
}
