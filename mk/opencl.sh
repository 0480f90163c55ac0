#!/bin/sh
# OpenCL's headers and loader, a platform to run on, and Oclgrind. Runs in the repository's root.
#
#   opencl.sh setup        installs what a lab needs to build and run, or says how to
#   opencl.sh setup-check  the same for grading, which wants Oclgrind too
#   opencl.sh setup-sim    the same for building OpenCL programs under warpsim
#   opencl.sh cflags       prints the compiler's flags
#   opencl.sh libs         prints the linker's flags
#   opencl.sh loader       prints the loader's path; fails if it or the headers are missing
#
# It looks in $OPENCL_PREFIX if that is set, and otherwise in the system, in .venv/opencl and in
# the CUDA toolkit. $OCLGRIND names Oclgrind's program, or is `none`.
set -eu

OWN_PREFIX=.venv/opencl
TRIED=build/opencl-tried

# Sets $include (empty for the compiler's own folders) and $loader.
find_in() {
    include=$1/include
    for loader in "$1/lib/libOpenCL.so.1" "$1/lib64/libOpenCL.so.1"; do
        if [ -f "$loader" ] && [ -f "$include/CL/cl.h" ]; then return; fi
    done
    return 1
}

find_in_system() {
    include=
    loader=$(gcc -print-file-name=libOpenCL.so.1)
    [ -f "$loader" ] && echo '#include <CL/cl.h>' | gcc -E - >/dev/null 2>&1
}

find_opencl() {
    if [ -n "${OPENCL_PREFIX:-}" ]; then
        find_in "$OPENCL_PREFIX"
        return
    fi
    find_in "$OWN_PREFIX" || find_in_system ||
        { nvcc=$(command -v "${NVCC:-nvcc}") && find_in "$(dirname "$(realpath "$nvcc")")/.."; }
}

# Mesa's platforms are there on many machines, with or without a device, so they promise none.
# NVIDIA's driver counts even where no file registers it: the lab finds it.
has_platform() {
    for file in /etc/OpenCL/vendors/*.icd "$OWN_PREFIX"/etc/OpenCL/vendors/*.icd; do
        case $file in */mesa.icd | */rusticl.icd) continue ;; esac
        if [ -f "$file" ]; then return; fi
    done
    [ -n "${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-}" ] ||
        [ -z "$(LD_PRELOAD=libnvidia-opencl.so.1 env true 2>&1)" ]
}

apt_update() {
    timeout 60 apt-get update -qq -o Acquire::Retries=0 --error-on=any
}

apt_install() {
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# warpsim builds programs with clang, and with the libclc of clang's version.
has_libclc() {
    for folder in /usr/lib /usr/lib64 /usr/share /usr/local/share; do
        if [ -f "${WARPSIM_LIBCLC:-$folder/clc/nvptx64--nvidiacl.bc}" ]; then return; fi
    done
    return 1
}

set_up_simulator() {
    clang=${WARPSIM_CLANG:-clang}
    if command -v "$clang" >/dev/null && has_libclc && find_opencl; then return; fi
    if [ "$(id -u)" -ne 0 ] || ! command -v apt-get >/dev/null; then
        echo "OpenCL under warpsim needs the loader, clang and libclc. On Debian or Ubuntu:" \
            "sudo make opencl-sim"
        exit 1
    fi
    echo "Set-up: installing OpenCL's loader, clang and libclc with apt"
    apt_update
    apt_install ocl-icd-opencl-dev clang
    apt_install "libclc-$("$clang" -dumpversion | cut -d. -f1)"
}

# Sets $runtime and $checker to the Debian packages that are missing.
find_missing() {
    runtime='' checker=''
    [ -n "${OPENCL_PREFIX:-}" ] || find_opencl || runtime=' ocl-icd-opencl-dev'
    has_platform || runtime="$runtime pocl-opencl-icd"
    if [ "$action" = setup-check ] && [ -z "${OCLGRIND:-}" ] && ! command -v oclgrind >/dev/null; then
        checker=' oclgrind'
    fi
}

install_missing() {
    if [ "$(id -u)" -eq 0 ] && command -v apt-get >/dev/null; then
        echo "Set-up: installing$runtime$checker with apt"
        # shellcheck disable=SC2086 # lists of packages
        apt_update && apt_install $runtime $checker
    elif [ -n "$runtime" ] &&
        conda=$(command -v micromamba || command -v mamba || command -v conda); then
        echo "Set-up: installing requirements/opencl.conda into $OWN_PREFIX (about 500 MB)"
        "$conda" create --yes --quiet --prefix "$PWD/$OWN_PREFIX" --override-channels \
            --channel conda-forge --file requirements/opencl.conda
    else
        return 1
    fi
}

# An installation that failed is not tried again before `make clean`, so that a machine with no
# network does not wait for it on every run.
set_up() {
    find_missing
    if [ -z "$runtime$checker" ]; then return; fi
    mkdir -p build
    exec 9>.setup.lock
    flock 9
    find_missing
    if [ -n "$runtime$checker" ] && ! grep -qsxF -- "$runtime$checker" "$TRIED"; then
        install_missing || echo "$runtime$checker" >>"$TRIED"
    fi
}

require_opencl() {
    find_opencl && return
    if [ -n "${OPENCL_PREFIX:-}" ]; then
        echo "OPENCL_PREFIX is '$OPENCL_PREFIX', which lacks include/CL/cl.h or lib/libOpenCL.so.1."
    else
        echo "OpenCL's headers and loader are not installed. On Debian or Ubuntu:" \
            "sudo apt install ocl-icd-opencl-dev pocl-opencl-icd oclgrind"
    fi >&2
    exit 1
}

action=$1
case $action in
setup)
    set_up >&2
    require_opencl
    ;;
setup-check) set_up >&2 ;;
setup-sim) set_up_simulator >&2 ;;
cflags)
    echo -DCL_TARGET_OPENCL_VERSION=120
    if find_opencl && [ -n "$include" ]; then echo "-isystem $include"; fi
    ;;
libs)
    # The shell that links expands $PWD, which may hold spaces.
    if find_opencl && [ -n "$include" ]; then
        case $loader in
        /*) echo "$loader -Wl,-rpath,${loader%/*}" ;;
        *) echo "$loader -Wl,-rpath,\"\$PWD\"/${loader%/*}" ;;
        esac
    else
        echo -l:libOpenCL.so.1
    fi
    ;;
loader)
    require_opencl
    realpath "$loader"
    ;;
*)
    echo "opencl.sh: unknown action '$action'" >&2
    exit 2
    ;;
esac
