/* Runs when the library is loaded, before any of the program's own code. */
#include "front/cuda/imports.h"
#include "front/process/host_fault.h"
#include "front/process/process.h"

__attribute__((constructor)) static void at_start(void) {
    process_start();
    host_faults_install();
    imports_patch();
}
