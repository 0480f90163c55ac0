// One program holds many scenes, as each run of nvcc costs a second. `program NAME` plays one.
#include <cstdio>
#include <cstdlib>
#include <cstring>

static const char *scene_names[100];
static void (*scene_functions[100])();
static int scene_count;

#define SCENE(name)                                                                                \
    static void name();                                                                            \
    int name##_added =                                                                             \
        (scene_names[scene_count] = #name, scene_functions[scene_count++] = name, 0);              \
    static void name()
#define CHECK(fact) ((fact) ? 0 : printf("line %d: not %s\n", __LINE__, #fact))
#define SHOW(call) printf("%s: %s\n", #call, cudaGetErrorName(call))

// Device memory that starts as 0, 1, 2 ... times `step`, and is freed at the end of the scene.
template <class T> struct Buffer {
    T *at;
    int count;
    Buffer(int count, int step = 0) : count(count) {
        T *values = new T[count];
        for (int i = 0; i < count; i++)
            values[i] = (T)(i * step);
        cudaMalloc(&at, count * sizeof(T));
        cudaMemcpy(at, values, count * sizeof(T), cudaMemcpyHostToDevice);
        cudaStreamSynchronize(0);
        delete[] values;
    }
    ~Buffer() {
        cudaFree(at);
    }
    operator T *() {
        return at;
    }
    void show() {
        T *values = new T[count];
        double sum = 0;
        cudaError_t error = cudaMemcpy(values, at, count * sizeof(T), cudaMemcpyDeviceToHost);
        for (int i = 0; i < count; i++)
            sum += (double)values[i] * (i % 7 + 1);
        printf("%s %.9g\n", cudaGetErrorName(error), sum);
        delete[] values;
    }
};

struct Stream {
    cudaStream_t handle;
    Stream(unsigned flags = 0) {
        cudaStreamCreateWithFlags(&handle, flags);
    }
    ~Stream() {
        cudaStreamDestroy(handle);
    }
    operator cudaStream_t() {
        return handle;
    }
};

#define ME (blockIdx.x * blockDim.x + threadIdx.x)

__global__ void add_one(int *data) {
    data[ME] += 1;
}

int main(int argc, char **argv) {
    for (int i = 0; i < scene_count; i++) {
        if (argc == 1)
            printf("-- %s\n", scene_names[i]);
        if (argc == 1 || !strcmp(argv[1], scene_names[i]))
            scene_functions[i]();
    }
}
