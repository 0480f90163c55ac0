"""What this machine has for grading an OpenCL lab."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

from grader.course.labs import CourseError

# Run in a process of its own, as it loads every platform's driver. NVIDIA's may be unregistered.
FIND_A_DEVICE = """
import ctypes, os, sys
loader, platforms, count = ctypes.CDLL(sys.argv[1]), (ctypes.c_void_p * 16)(), ctypes.c_uint()
loader.clGetPlatformIDs(len(platforms), platforms, None)
for platform in map(ctypes.c_void_p, filter(None, platforms)):
    loader.clGetDeviceIDs(platform, ctypes.c_uint64(0xFFFFFFFF), 0, None, ctypes.byref(count))
    if count.value:
        break
else:
    assert not {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"} & set(os.environ)
    ctypes.CDLL("libnvidia-opencl.so.1")
"""
NO_PLATFORM = (
    "there is no OpenCL platform with a device. On Debian or Ubuntu: "
    "sudo apt install pocl-opencl-icd oclgrind"
)
NO_OCLGRIND = (
    "Oclgrind is not installed, so the kernels' values are checked but not their races, overruns "
    "or counts of loads. On Debian or Ubuntu: sudo apt install oclgrind"
)


def find_oclgrind() -> str | None:
    named = os.environ.get("OCLGRIND")
    if named == "none":
        return None
    found = shutil.which(named or "oclgrind")
    if named and not found:
        raise CourseError(f"OCLGRIND is set to {named!r}, which is not a program")
    return os.path.abspath(found) if found else None


@functools.cache
def why_nothing_runs(root: Path) -> str:
    """Sets up what it can. Empty if an OpenCL program can then be built and run."""
    script = ["sh", "mk/opencl.sh"]
    subprocess.run([*script, "setup-check"], cwd=root, stdin=subprocess.DEVNULL)
    loader = subprocess.run([*script, "loader"], cwd=root, capture_output=True, text=True)
    if loader.returncode != 0:
        return loader.stderr.strip()
    if find_oclgrind():  # it is a platform too
        return ""
    probe = [sys.executable, "-I", "-c", FIND_A_DEVICE, loader.stdout.rstrip("\n")]
    return "" if subprocess.run(probe, capture_output=True).returncode == 0 else NO_PLATFORM
