#!/bin/bash
# record_on_gpu.sh FOLDER: runs the simulator's test programs on a real GPU (sm_90) and writes what
# they print into FOLDER, under the names that tests/sim/recorded uses.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=$(realpath "$1")
cd "$(mktemp -d)"

record() {
    local name=$1
    shift
    nvcc -w -fmad=false "$@" -o "$name" && "./$name" >"$out/$name.out"
}
from_75=(-gencode 'arch=compute_75,code=sm_90')
for first in $(seq 1000 100 2100); do
    python3 "$here/random_kernels.py" $((first - 1000)) 100 >"$first.cu"
    record "random$first" "${from_75[@]}" -Xptxas -O0 "$first.cu" &
    record "optimised$first" "${from_75[@]}" "$first.cu" &
done
python3 "$here/ptx_forms.py" >forms.cu
record forms -arch=sm_90 forms.cu &
python3 "$here/matrix_forms.py" >matrices.cu
record matrices -arch=sm_90 matrices.cu &
for name in async textures graphs blas; do
    record "$name" -arch=sm_90 "$here/scenes/$name.cu" -lcublas -lcurand &
done
for name in kernels runtime errors counts libraries; do
    record "$name" "${from_75[@]}" "$here/scenes/$name.cu" &
done
wait
# The assembler's optimiser changes a few results. Those kernels keep the plain one, and get a mark.
paste -d' ' <(cat "$out"/random?*.out) <(cat "$out"/optimised*.out) |
    awk '{ print $1, $2 ($2"" == $4"" ? "" : " optimiser-differs") }' >"$out/random.out"
rm "$out"/random?*.out "$out"/optimised*.out
ncu --csv --metrics l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum ./counts |
    grep '^"[0-9]' | awk -F'"' '{ print $(NF - 1) }' >"$out/counts.out"
