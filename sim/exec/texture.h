/* Reading textures, and finding a place in a surface. */
#ifndef WARPSIM_EXEC_TEXTURE_H
#define WARPSIM_EXEC_TEXTURE_H

#include "exec/threads.h"

void run_texture(const struct step *s);
void run_surface(const struct step *s);

#endif
