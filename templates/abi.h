/* What the runtime and a generated kernel agree on. Both compile this file. */
#ifndef LF_ABI_H
#define LF_ABI_H

/* Sites that are stored, and worked on, side by side: a warp. */
#define LF_TILE 32

/* A native fixed-point spinor keeps its step, the float norm, inside the site, after the integers. */
#define LF_STEP_OFFSET(reals, real_bytes) (((reals) * (real_bytes) + 3) / 4 * 4)

/* A result is 32-bit digits at fixed binary positions, then the number of the highest one in use (or the
 * bits of a maximum). Only the top LF_SUM_DIGITS are complete. Digit k has weight 2^(32 k - LF_SUM_BIAS). */
#define LF_SUM_DIGITS 3
#define LF_SUM_TOP 67
#define LF_SUM_WORDS 68
#define LF_SUM_BIAS 1107
#define LF_SUM_NOT_FINITE 127
#define LF_SUM_DECODED 126 /* the first word is the bits of the result, summed over all ranks */

/* An entry of a site list is an index within a parity, plus a flip of that parity, plus one of a link's
 * directions from 1, or 0 for all four. */
#define LF_LIST_DIRECTION (1U << 27)
#define LF_LIST_FLIP (1U << 30)
#define LF_LIST_GAP (~0U)

/* Where a signature lets a field be touched: a sum of these. */
enum {
    LF_SAME_ONLY = 1,
    LF_OPPOSITE_ONLY = 2,
    LF_AXES_ONLY = 4,
    LF_ARRIVING_ONLY = 8,
    LF_STORING = 16,
    LF_IN_PLACE = 32
};

/* The ways in which a user's kernel can touch a field that its signature does not allow. */
enum {
    LF_NO_SUCH_PART = 1,
    LF_STORED_ELSEWHERE,
    LF_BEYOND_REACH,
    LF_OFF_AXES,
    LF_NOT_ARRIVING,
    LF_WRONG_PARITY,
    LF_NOT_STEPPED_TO,
    LF_RACING,
    LF_BEYOND_SCALE,
    LF_NOT_COMPRESSIBLE,
    LF_NO_SUCH_ELEMENT,
    LF_VIOLATIONS
};

/* The start of every kernel's arguments. Fields follow as lf_view, then scalars of 8 or 16 bytes. */
typedef struct {
    int extent[4];           /* of this rank's part */
    int origin[4], whole[4]; /* its first site, and the whole lattice's extents */
    int divided;             /* bit mu: sites beyond the part along mu are ghosts */
    unsigned span;  /* sites of one parity in a slice; without sums per slice, the lattice is one slice */
    unsigned tiles; /* to work on in a slice, over all parities */
    int first_parity, parities;
    const unsigned *list;         /* the sites to work on, if not all in their order */
    unsigned long long *results;  /* [slice][vector, or pair of them][result][LF_SUM_WORDS] */
    const int *skip;              /* a flag on the device, or NULL; if set, the launch does nothing */
    unsigned long long on_device; /* bit i: argument i is the address of its scalar */
    void *state; /* of a kernel that has no fields; in a user's, the word that guard.h sets */
} lf_geometry;

/* A kernel that takes sets ends its arguments with an lf_axis, and then an lf_set for each field. */
typedef struct {
    unsigned length;        /* the members, or tiles of them, that the launch runs along */
    unsigned turn;          /* on a CPU, the one in hand */
    unsigned span, entries; /* so many consecutive places share their scalars and sums, in so many entries */
} lf_axis;

typedef struct lf_view {
    /* Links: each direction's first byte. Spinors: the first byte, then the even and the odd sites' steps. */
    char *array[4];

    long long even, odd; /* bytes from there to each parity */
    long long stride;    /* bytes to the next group of reals, or to the next site where links are whole */
    double scale;
    double spatial, temporal; /* factors that the links carry in memory */
    char *ghosts;             /* records as halo.h numbers them, in native order. The last member */
} lf_view;

/* Where the vectors of a set lie, beyond the first, which its lf_view describes. */
typedef struct {
    long long pitch;     /* bytes from one vector to the next */
    const lf_view *list; /* or each one's own view, if they are separate fields */
    int count;
    unsigned ghost_pitch; /* from one vector's ghosts to the next's, in units of LF_TILE bytes */
} lf_set;

#endif
