/* The steps of a matrix instruction; see ptx/matrix.h. */
#ifndef WARPSIM_EXEC_MATRIX_H
#define WARPSIM_EXEC_MATRIX_H

#include "exec/threads.h"

void run_matrix(const struct step *s);

#endif
