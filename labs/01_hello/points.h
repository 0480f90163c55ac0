// The POINTs' numbers, as in lab.toml.
#ifndef HELLO_POINTS_H
#define HELLO_POINTS_H

enum {
    POINT_ADD = 1,
    POINT_RUN_ON_DEVICE,
    POINT_LAUNCH_FITS,
    POINT_FINISH_LAUNCH,
    POINT_ADD_VECTORS,
    POINT_ADD_ARRAYS,
    POINT_SCALE,
    POINT_ADD_TO_ROWS,
};

#endif
