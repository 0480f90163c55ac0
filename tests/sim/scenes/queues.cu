// Host functions that hold up their streams until the main thread lets them go.
#include <atomic>
#include <cstdio>
#include <unistd.h>

static std::atomic<int> gate;

static void CUDART_CB wait_at_gate(void *level) {
    while (gate < (int)(size_t)level)
        usleep(100);
}

__global__ void append(int *number, int digit) {
    *number = 10 * *number + digit;
}

static void show(const char *what, const int *number, cudaStream_t stream) {
    int host;
    cudaMemcpyAsync(&host, number, sizeof host, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
    printf("%s %d\n", what, host);
}

int main() {
    int *held, *unheld, first = 1;
    cudaStream_t a, b, after;
    cudaEvent_t passed;
    cudaStreamCreate(&a), cudaStreamCreate(&b), cudaStreamCreate(&after), cudaEventCreate(&passed);
    cudaMalloc(&held, 4), cudaMalloc(&unheld, 4), cudaMemset(unheld, 0, 4);

    cudaLaunchHostFunc(a, wait_at_gate, (void *)1);
    cudaMemcpyAsync(held, &first, 4, cudaMemcpyHostToDevice, a);
    first = 9; // the copy has the old value
    append<<<1, 1, 0, a>>>(held, 2);
    cudaEventRecord(passed, a);
    cudaStreamWaitEvent(after, passed);
    append<<<1, 1, 0, after>>>(held, 3);
    append<<<1, 1, 0, b>>>(unheld, 7);
    show("unheld", unheld, b);
    printf("%s\n", cudaGetErrorName(cudaStreamQuery(after)));
    printf("%s\n", cudaGetErrorName(cudaEventQuery(passed)));
    printf("%s\n", cudaGetErrorName(cudaGetLastError()));
    cudaEventDestroy(passed);
    append<<<1, 1>>>(held, 4); // the default stream waits for all of them
    gate = 1;
    show("held", held, 0);
    cudaFree(held), cudaFree(unheld);
}
