/* Explains the host's own faults: device-pointer-on-host, a buffer that is in flight or freed, a
 * copy that overruns a host array, or a plain crash. */
#ifndef WARPSIM_FRONT_PROCESS_HOST_FAULT_H
#define WARPSIM_FRONT_PROCESS_HOST_FAULT_H

void host_faults_install(void);

#endif
