// The matrix library as a command, for the tests.
//   matrix_tool show IN         prints the matrix, with each value as its 64 bits in hexadecimal
//   matrix_tool copy IN OUT     reads and writes
//   matrix_tool can-write OUT
#include "matrix/matrix.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void show(const struct matrix *m) {
    printf("%s\n%s\n%d %d %d\n", m->title, m->key, m->rows, m->cols, (int)m->symmetry);
    for (int c = 0; c <= m->cols; c++)
        printf("%d ", m->col_start[c]);
    printf("\n");
    for (int i = 0; i < m->entries; i++)
        printf("%d ", m->row_index[i]);
    printf("\n");
    for (int i = 0; i < m->entries; i++) {
        uint64_t bits = 0;
        memcpy(&bits, &m->values[i], sizeof bits);
        printf("%" PRIx64 " ", bits);
    }
    printf("\n");
}

int main(int argc, char **argv) {
    struct matrix m = {0};
    struct matrix_error error;
    bool ok = false;
    if (argc == 3 && strcmp(argv[1], "show") == 0) {
        ok = matrix_read(argv[2], &m, &error);
        if (ok)
            show(&m);
    } else if (argc == 4 && strcmp(argv[1], "copy") == 0) {
        ok = matrix_read(argv[2], &m, &error) && matrix_write(argv[3], &m, &error);
    } else if (argc == 3 && strcmp(argv[1], "can-write") == 0) {
        ok = matrix_can_write(argv[2], &error);
    } else {
        fprintf(stderr, "usage: matrix_tool show IN | copy IN OUT | can-write OUT\n");
        return 2;
    }
    matrix_free(&m);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return ok ? 0 : 1;
}
