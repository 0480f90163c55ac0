/* Joins the PTX of files that were compiled apart (-rdc) into the text of one module. */
#ifndef WARPSIM_PTX_LINK_H
#define WARPSIM_PTX_LINK_H

#include "ptx/lexer.h"

/* All zeros is one with nothing in it. */
struct linked {
    text_buffer text; /* without a final 0 */
    struct map names;
    uint32_t parts, files;
};

/* Returns false and fills `error` (PTX_ERROR_BYTES) if the text is not PTX. */
bool link_add(struct linked *all, const char *text, char *error);

#endif
