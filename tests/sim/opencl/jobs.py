"""Prints, as JSON, what each kernel of jobs.cl gives on the first OpenCL platform."""

import json
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

SIDE = 64

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
floats = cl.array.to_device(queue, random.random(SIDE * SIDE, np.float32))
words = cl.array.to_device(queue, random.integers(0, 2**32, SIDE * SIDE, np.uint32))
results = {}
program = cl.Program(context, Path(__file__).with_suffix(".cl").read_text()).build()
for kernel in program.all_kernels():
    name = kernel.function_name
    out = cl.array.zeros(queue, SIDE * SIDE, np.uint32 if name.endswith("_bits") else np.float32)
    kernel(queue, (SIDE, SIDE), (16, 16), floats.data, words.data, out.data, cl.LocalMemory(1024))
    results[name] = out.get().tolist()
print(json.dumps(results))
