// The POINTs' numbers, as in lab.toml.
#ifndef SPARSE_POINTS_H
#define SPARSE_POINTS_H

enum {
    POINT_OPERATE = 1,
    POINT_OPERATE_INT,
    POINT_COLUMN_SHAPE,
    POINT_BY_COLUMN,
    POINT_AT_ONCE,
    POINT_PACKS,
    POINT_MEASURE,
    POINT_PRODUCT,
};

#endif
