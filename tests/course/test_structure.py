"""The check of imports, includes, calls and statics, on small trees with a breach planted."""

import sys

import pytest
from harness import ROOT, run

pytest.importorskip("ruff", reason="`make lint` installs it")

CLEAN = {
    "grader/__init__.py": "",
    "grader/base/__init__.py": "",
    "grader/base/files.py": "import os",
    "grader/run/__init__.py": "",
    "grader/run/build.py": "from grader.base import files",
    "grader/coach/__init__.py": "",
    "grader/coach/hint.py": "import grader.intake.pick",
    "grader/intake/__init__.py": "",
    "grader/intake/pick.py": "",
    "grader/intake/names.py": "",
    "labs/01_a/check_a.py": "from grader.run import build",
    "labs/01_a/main.c": '#include "lab.h"\n#include "matrix/matrix.h"\n#include "warpsim.h"',
    "labs/common/lab.h": "",
    "lib/matrix/matrix.h": "",
    "sim/include/warpsim.h": "",
    "sim/include/library.h": "",
    "sim/base/util.h": "int two(void);",
    "sim/base/util.c": '#include "base/util.h"\nconst char *const names[] = {"a"};\n'
    "int two(void) { static const int table[] = {2}; return table[0]; }",
    "sim/exec/warp.h": '#include "base/util.h"',
    "sim/front/cuda/api.c": '#include "exec/warp.h"\nint calls; int api(void) { return two(); }',
}


def check(folder, files):
    for name, text in (CLEAN | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n")
    tops = [path.name for path in folder.iterdir()]
    return run(sys.executable, ROOT / ".ci/structure.py", *tops, cwd=folder)


def test_a_clean_tree_passes(tmp_path):
    done = check(tmp_path, {})
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("user", "text", "used"),
    [
        ("grader/base/new.py", "def f():\n    from ..coach import hint", "grader/coach/hint.py"),
        ("warplab/command.py", "import grader.run.build", "grader/run/build.py"),
        ("lib/matrix/a.h", '#include "lab.h"', "labs/common/lab.h"),
        ("lib/matrix/a.h", "#include <warpsim.h>", "sim/include/warpsim.h"),
        ("labs/01_a/a.cu", '#include "library.h"', "sim/include/library.h"),
        ("labs/01_a/a.cu", '# include "../../sim/exec/warp.h"', "sim/exec/warp.h"),
        ("sim/ptx/a.h", '#include "exec/warp.h"', "sim/exec/warp.h"),
        ("sim/ptx/a.c", "int api(void); int f(void) { return api(); }", "sim/front/cuda/api.c"),
        ("sim/cli/a.h", '#include "matrix/matrix.h"', "lib/matrix/matrix.h"),
        ("sim/clang/a.h", '#include "base/util.h"', "sim/base/util.h"),
    ],
)
def test_a_use_against_the_direction_is_named(tmp_path, user, text, used):
    done = check(tmp_path, {user: text})
    [line] = done.stdout.splitlines()
    assert done.returncode == 1
    assert line.startswith(f"wrong direction: {user} ") and line.endswith(f" {used}")


@pytest.mark.parametrize(
    "files",
    [
        {"grader/run/a.py": "from . import b", "grader/run/b.py": "import grader.run.a"},
        {"grader/run/__init__.py": "from .a import x", "grader/run/a.py": "from . import y"},
        {"grader/intake/names.py": "import grader.coach.hint"},
        {"tests/lab/a.py": "import b", "tests/lab/b.py": "import a"},
        {"labs/01_a/a.c": '#include "b.h"', "labs/01_a/b.h": '#include "a.h"', "labs/01_a/a.h": ""},
        {
            "sim/exec/a.c": "int b(void); int a(void) { return b(); }",
            "sim/exec/b.c": "int a(void); int b(void) { return a(); }",
        },
        {
            "sim/front/cuda/a.h": '#include "front/cl/b.h"',
            "sim/front/cl/c.h": '#include "front/cuda/d.h"',
            "sim/front/cl/b.h": "",
            "sim/front/cuda/d.h": "",
        },
    ],
)
def test_a_cycle_is_named_with_its_steps(tmp_path, files):
    done = check(tmp_path, files)
    head, *steps = done.stdout.splitlines()
    assert done.returncode == 1 and head.startswith("cycle: ") and len(steps) == 2
    assert {step.split()[0] for step in steps} >= {name for name in files if files[name]}


def test_each_kind_of_mutable_static_is_named(tmp_path):
    source = """int zeroed, set = 1; static int hidden; static _Thread_local int own = 1;
        const char *pointers[] = {"a"};
        int f(void) { static int calls; static _Thread_local int mine; return calls++ + mine; }"""
    done = check(tmp_path, {"sim/exec/a.c": source})
    names = ["calls", "hidden", "mine", "own", "pointers", "set", "zeroed"]
    assert done.returncode == 1
    assert done.stdout.splitlines() == [f"mutable static: sim/exec/a.c has {n}" for n in names]


def test_a_new_part_must_be_placed(tmp_path):
    done = check(tmp_path, {"grader/new/__init__.py": ""})
    assert (done.returncode, done.stdout.split()[:4]) == (1, ["no", "layer:", "give", "grader/new"])


def test_a_library_that_does_not_compile_fails(tmp_path):
    done = check(tmp_path, {"sim/exec/a.c": "nonsense"})
    assert done.returncode == 1 and "this failed" in done.stderr and "Traceback" not in done.stderr
