// Makes the two players of a game, and does for them what no POINT does.
#ifndef PINGPONG_PLAYERS_H
#define PINGPONG_PLAYERS_H

#include "bridge.h"

enum { HOST = -1 }; // in place of a device's number

struct pair {
    struct player a, b;
};

// Both boxes start as zeros. At most one of `a` and `b` may be HOST.
struct pair pair_create(int a, int b, int count);
void pair_wait(struct pair pair);
void pair_destroy(struct pair pair);

// Copies a message between any two places of the player's or the host's, and waits.
void player_copy(struct player p, double *to, const double *from);

// The hop for a game with the host.
void hop_with_host(struct player to, struct player from);

#endif
