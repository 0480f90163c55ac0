// The parts of ./lab02's run. Each prints what it finds, or the POINT that it waits for.
#ifndef PINGPONG_GAME_H
#define PINGPONG_GAME_H

#include "players.h"

// Who plays, and how messages travel.
struct route {
    int a, b; // device numbers, or HOST
    hop_function hop;
    int hop_point; // the POINT that `hop` is, or 0
};

// These two end the program with status 1 if a message does not arrive as it should.
void play_ping_pong(struct route route);
void play_exchange(struct route route);

// Times hops of many sizes each way, and then both ways at once.
void measure_route(struct route route);

#endif
