"""A project's own Makefile, with warpsim --nvcc for its compiler."""

from harness import ROOT, run, succeed

FILES = {
    "Makefile": """FLAGS = -O2 -gencode arch=compute_60,code=sm_60 -rdc=true
program: main.o other.o
\t$(NVCC) $(FLAGS) $^ -o $@ -lcudart
%.o: %.cu
\t$(NVCC) $(FLAGS) -c $< -o $@
""",
    "other.cu": """#include <cstdio>
__device__ int base = 40;
__device__ int plus(int *values, int i) {
    printf("in other\\n");
    return base + values[i];
}
""",
    "main.cu": """#include <cstdio>
#include <cstdlib>
extern __device__ int base;
__device__ int plus(int *values, int i);
__global__ void child() {}
__global__ void show(int *values, int i) {
    if (i < 0) child<<<1, 1>>>();
    printf("%d %d\\n", base, plus(values, i));
}
int main(int, char **argv) {
    int *values, two = 2;
    cudaMalloc(&values, sizeof two);
    cudaMemcpy(values, &two, sizeof two, cudaMemcpyHostToDevice);
    show<<<1, 1>>>(values, atoi(argv[1]));
    cudaDeviceSynchronize();
}
""",
}


def test_files_are_linked_into_a_program_that_starts_the_simulator(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    succeed("make", f"NVCC='{ROOT}/warpsim' --ignore leak --nvcc", cwd=tmp_path)
    done = run(tmp_path / "program", 0)
    assert (done.returncode, done.stdout, done.stderr) == (0, "in other\n40 42\n", "")
    assert "other.cu:5: out-of-bounds" in run(tmp_path / "program", 1).stderr
    assert "main.cu:7: unsupported" in run(ROOT / "warpsim", tmp_path / "program", -1).stderr
