/* Kernels of many jobs. Each runs as 16 x 16 work-groups over SIDE x SIDE work-items, and gets SIZE
 * floats in [0, 1), SIZE random words, and zeros to write to. Those that end in _bits write words.
 */
#define JOB(name)                                                                                  \
    __kernel void name(__global const float *x, __global const uint *w, __global float *out,       \
                       __local float *scratch)
#ifndef SIDE
#define SIDE 64
#endif
#define SIZE (SIDE * SIDE)
#define COLUMN ((int)get_global_id(0))
#define ROW ((int)get_global_id(1))
#define ID (ROW * SIDE + COLUMN)
#define LOCAL_ID ((int)(get_local_id(1) * 16 + get_local_id(0)))
#define GROUP ((int)(get_group_id(1) * get_num_groups(0) + get_group_id(0)))
#define BITS ((__global uint *)out)

JOB(saxpy) {
    out[ID] = 2.5f * x[ID] + x[SIZE - 1 - ID];
}

JOB(tiled_product) {
    __local float a[16][16], b[16][16];
    int column = get_local_id(0), row = get_local_id(1);
    float sum = 0;
    for (int tile = 0; tile < SIDE; tile += 16) {
        a[row][column] = x[ROW * SIDE + tile + column];
        b[row][column] = x[(tile + row) * SIDE + COLUMN];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a[row][k] * b[k][column];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[ID] = sum;
}

JOB(transpose) {
    scratch[LOCAL_ID] = x[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 16 + get_local_id(1)) * SIDE + get_group_id(1) * 16 + get_local_id(0)] =
        scratch[get_local_id(0) * 16 + get_local_id(1)];
}

JOB(tree_sum) {
    scratch[LOCAL_ID] = x[ID];
    for (int reach = 128; reach; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (LOCAL_ID < reach)
            scratch[LOCAL_ID] += scratch[LOCAL_ID + reach];
    }
    if (!LOCAL_ID)
        out[GROUP] = scratch[0];
}

JOB(prefix_sum) {
    float sum = x[ID];
    for (int reach = 1; reach < 256; reach *= 2) {
        scratch[LOCAL_ID] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += LOCAL_ID >= reach ? scratch[LOCAL_ID - reach] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[ID] = sum;
}

JOB(bitonic_sort) {
    int i = LOCAL_ID;
    scratch[i] = x[ID];
    for (int run = 2; run <= 256; run *= 2) {
        for (int step = run / 2; step; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            float own = scratch[i], other = scratch[i ^ step];
            barrier(CLK_LOCAL_MEM_FENCE);
            scratch[i] = !(i & run) == !(i & step) ? fmin(own, other) : fmax(own, other);
        }
    }
    out[ID] = scratch[i];
}

JOB(histogram_bits) {
    __local uint bins[256];
    bins[LOCAL_ID] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[w[ID] >> 24]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&BITS[LOCAL_ID], bins[LOCAL_ID]);
}

JOB(extremes_bits) {
    atomic_max(&BITS[ID % 5], w[ID]);
    atomic_xor(&BITS[5 + ID % 7], w[ID]);
    for (uint seen = 0, was;
         (was = atomic_cmpxchg(&BITS[20 + ID % (SIZE / 64)], seen, seen + 3)) != seen;)
        seen = was;
}

__constant float weights[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};

JOB(blur) {
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            out[ID] += weights[dy + 1][dx + 1] *
                       x[clamp(ROW + dy, 0, SIDE - 1) * SIDE + clamp(COLUMN + dx, 0, SIDE - 1)];
}

JOB(median_of_nine) {
    float near[9];
    for (int i = 0; i < 9; i++) {
        int j = i;
        for (float value = x[(ID + 7 * i) % SIZE]; near[j] = value, j && near[j - 1] > value; j--)
            near[j] = near[j - 1];
    }
    out[ID] = near[4];
}

JOB(mandelbrot_bits) {
    long a = (COLUMN - 44) << 19, b = (ROW - 32) << 19, re = 0, im = 0;
    for (; BITS[ID] < 50 && re * re + im * im < 4L << 48; BITS[ID]++) {
        long next = ((re * re - im * im) >> 24) + a;
        im = (re * im >> 23) + b;
        re = next;
    }
}

JOB(gravity) {
    float3 own = vload3(ID % 1000, x), pull = 0;
    for (int other = 0; other < 64; other++) {
        float3 d = vload3(other, x) - own;
        pull += d * pown(rsqrt(dot(d, d) + 0.01f), 3);
    }
    out[ID] = length(pull);
}

static float normal(float value) {
    return 0.5f * erfc(-value * M_SQRT1_2_F);
}

JOB(option_price) {
    float price = 1 + x[ID], years = 1 + x[ID ^ 1], spread = 0.3f * sqrt(years);
    float d = (log(price) + 0.065f * years) / spread;
    out[ID] = price * normal(d) - exp(-0.02f * years) * normal(d - spread);
}

JOB(fourier) {
    float2 sum = 0;
    for (int k = 0; k < SIDE; k++) {
        float turns = 2.0f * (k * COLUMN % SIDE) / SIDE;
        sum += x[ROW * SIDE + k] * (float2)(cospi(turns), sinpi(turns));
    }
    out[ID] = hypot(sum.x, sum.y);
}

JOB(integral_in_doubles) {
    double sum = 0;
    for (int k = 0; k < 20; k++)
        sum += exp(-sin((double)x[ID] * k)) / (k + 1);
    out[ID] = sum;
}

JOB(sparse_product) {
    for (uint k = 0; k < w[ID] % 9; k++)
        out[ID] += x[(ID + k) % SIZE] * x[w[(ID + k) % SIZE] % SIZE];
}

JOB(checksum_bits) {
    uint crc = ~0u;
    for (int k = 0; k < 64; k++)
        crc = crc >> 1 ^ ((crc ^ w[ID ^ k / 32] >> k % 32) & 1 ? 0xedb88320 : 0);
    BITS[ID] = crc;
}

JOB(cipher_bits) {
    uint4 state = vload4(ID / 4, w) + (uint4)ID;
    for (int round = 0; round < 8; round++)
        state = rotate(state + state.yzwx, (uint4)(7, 9, 13, 18)) ^ mul_hi(state.wzyx, 0x9e3779b9u);
    BITS[ID] = state.x ^ state.z;
}

JOB(pixels_bits) {
    uchar4 a = as_uchar4(w[ID]), b = as_uchar4(w[ID ^ 1]);
    uchar4 brighter = convert_uchar4_sat(convert_short4(a) * (short)3 / (short)2);
    BITS[ID] = as_uint(select(add_sat(a, b), brighter, a > b).zyxw);
}

JOB(game_of_life_bits) {
    int alive = 0;
    for (int k = 0; k < 9; k++)
        alive += w[(ROW + k / 3 + SIDE - 1) % SIDE * SIDE + (COLUMN + k % 3 + SIDE - 1) % SIDE] & 1;
    BITS[ID] = alive == 3 || (alive == 4 && (w[ID] & 1));
}

typedef struct {
    float2 centre;
    float distance;
    int number;
} cluster;

static cluster nearer(cluster a, cluster b) {
    return b.distance < a.distance ? b : a;
}

JOB(nearest_centre) {
    cluster best = {0, INFINITY, -1};
    for (int k = 0; k < 12; k++)
        best = nearer(best, (cluster){vload2(k, x), distance(vload2(k, x), vload2(ID / 2, x)), k});
    out[ID] = best.number + best.centre.y;
}

JOB(softmax_of_copy) {
    event_t copied = async_work_group_copy(scratch, x + 256 * GROUP, 256, 0);
    wait_group_events(1, &copied);
    float total = 0;
    for (int k = 0; k < 16; k++)
        total += exp(scratch[LOCAL_ID / 16 * 16 + k]);
    out[ID] = exp(scratch[LOCAL_ID]) / total;
}

JOB(collatz_bits) {
    for (ulong n = w[ID] % 5000 + 1; n > 1; BITS[ID]++)
        n = n % 2 ? 3 * n + 1 : n / 2;
}

JOB(halves) {
    vstore_half(x[ID], 2 * ID, (__global half *)out);
    out[ID] = vload_half(2 * ID, (__global half *)out) + get_work_dim() + get_global_size(2);
}
