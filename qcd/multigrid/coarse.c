#include "qcd/multigrid/coarse.h"

#include "launchers.h"
#include "qcd/multigrid/vectors.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "templates/multigrid/layout.h"

enum { DIRECTIONS = LF_TERMS - 1, ALL_TERMS = -1 };

static lf_context *context_of(const lf_coarse *op)
{
    return op->sites->finest->context;
}

/* The neighbours of one half. With a `term`, only those whose hops belong to it. */
static lf_status create_neighbours(const lf_level_sites *sites, int half, const int *block, int term,
                                   lf_site_table *table)
{
    lf_context *context = sites->finest->context;
    const size_t count = (size_t)sites->count[half] * DIRECTIONS;
    lf_position *list;
    LF_TRY(LF_BORROW(context, list, count + 1));
    for (size_t i = 0; i < count; i++) {
        const int direction = (int)(i % DIRECTIONS), mu = direction / 2, hop = direction % 2 ? -1 : 1;
        lf_position x = lf_sites_position(sites, half, (int)(i / DIRECTIONS));
        const bool enters_block = block && x.at[mu] % block[mu] == (hop > 0 ? block[mu] - 1 : 0);
        x.at[mu] = (x.at[mu] + hop + sites->dims[mu]) % sites->dims[mu];
        list[i] = term == ALL_TERMS || term == (enters_block ? 1 + direction : 0) ? x : LF_NO_POSITION;
    }
    return lf_table_create(table, sites, list, count);
}

/* out = x + k matrices in, with the matrices of the hops to `neighbours`, or else of each site itself. */
typedef struct {
    lf_field *out;
    const lf_field *x; /* may be NULL */
    double k;
    const lf_block *matrices;
    const lf_site_table *neighbours;
    const lf_field *in;
} product;

static lf_status multiply_half(const lf_coarse *op, int half, product p)
{
    const lf_level_sites *sites = op->sites;
    const int64_t each = lf_matrix_size(sites->size, sites->size * (p.neighbours ? DIRECTIONS : 1));
    lf_frame frame = lf_enter_locally(context_of(op));
    void *ghosts = NULL;
    if (p.neighbours)
        LF_STEP(lf_table_fetch_ghosts(&p.neighbours[half], p.in, &ghosts));
    const lf_coarse_hop_args args = {.out = p.out->arrays[0],
                                     .x = p.x ? p.x->arrays[0] : NULL,
                                     .in = p.in->arrays[0],
                                     .ghosts = ghosts,
                                     .pitch = lf_vectors_pitch(p.in),
                                     .size = sites->size,
                                     .columns = p.in->params.count,
                                     .links = (const lf_entry *)p.matrices->memory +
                                              half * sites->count[LF_EVEN_HALF] * each,
                                     .neighbours = p.neighbours ? p.neighbours[half].entries->memory : NULL,
                                     .first = half * sites->first_odd,
                                     .sites = sites->count[half],
                                     .k = p.k};
    const int64_t tasks = args.sites * lf_product_tiles(sites->size, p.in->params.count);
    return lf_leave(&frame, lf_launch_coarse_hop_locally(&args, lf_on_warps(sites, tasks)));
}

static lf_status multiply(const lf_coarse *op, lf_parity parity, product p)
{
    if (parity & LF_EVEN)
        LF_TRY(multiply_half(op, LF_EVEN_HALF, p));
    return parity & LF_ODD && op->sites->has_checkerboard ? multiply_half(op, LF_ODD_HALF, p) : LF_OK;
}

static lf_status hop(const lf_coarse *op, lf_parity parity, lf_field *out, const lf_field *x, double k,
                     const lf_field *in)
{
    return multiply(op, parity, (product){out, x, k, op->links, op->neighbours, in});
}

static lf_status store(const lf_coarse *op, lf_block **links, int direction, int directions,
                       const lf_field *matrices)
{
    lf_context *context = context_of(op);
    const lf_level_sites *sites = op->sites;
    if (!*links) {
        const int64_t entries =
            lf_sites_total(sites) * lf_matrix_size(sites->size, directions * sites->size) + 1;
        LF_TRY(
            lf_block_acquire_in_order(context, (size_t)entries * sizeof(lf_entry), LF_DEVICE_MEMORY, links));
        LF_TRY(LF_DEVICE(context, fill, (*links)->memory, 0, (*links)->bytes, context->stream));
    }
    const lf_coarse_links_args args = {.links = (*links)->memory,
                                       .directions = directions,
                                       .direction = direction,
                                       .matrices = matrices->arrays[0],
                                       .pitch = lf_vectors_pitch(matrices),
                                       .size = sites->size,
                                       .sites = lf_sites_total(sites),
                                       .even_sites = sites->count[LF_EVEN_HALF],
                                       .first_odd = sites->first_odd};
    return lf_launch_coarse_links_locally(&args, lf_on_warps(sites, args.sites));
}

static lf_status invert(const lf_level_sites *sites, lf_field *matrices)
{
    const lf_coarse_invert_args args = {.matrices = matrices->arrays[0],
                                        .pitch = lf_vectors_pitch(matrices),
                                        .size = sites->size,
                                        .sites = lf_sites_total(sites),
                                        .even_sites = sites->count[LF_EVEN_HALF],
                                        .first_odd = sites->first_odd};
    return lf_launch_coarse_invert_locally(&args, lf_on_warps(sites, args.sites));
}

lf_status lf_coarse_create(lf_coarse *op, const lf_level_sites *sites, lf_field *terms)
{
    *op = (lf_coarse){.sites = sites};
    for (int half = 0; half < 2; half++)
        LF_TRY(create_neighbours(sites, half, NULL, ALL_TERMS, &op->neighbours[half]));
    lf_field matrix = lf_vectors_some(terms, 0, sites->size);
    LF_TRY(store(op, &op->site_term, 0, 1, &matrix));
    LF_TRY(invert(sites, &matrix));
    LF_TRY(store(op, &op->inverse, 0, 1, &matrix));
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const lf_field term = lf_vectors_some(terms, (1 + direction) * sites->size, sites->size);
        LF_TRY(multiply(op, LF_BOTH, (product){&matrix, NULL, -1, op->inverse, NULL, &term}));
        LF_TRY(store(op, &op->links, direction, DIRECTIONS, &matrix));
    }
    return LF_OK;
}

void lf_coarse_free(lf_coarse *op)
{
    if (!op->sites)
        return;
    lf_table_free(&op->neighbours[LF_EVEN_HALF]);
    lf_table_free(&op->neighbours[LF_ODD_HALF]);
    lf_block_release(context_of(op), op->site_term);
    lf_block_release(context_of(op), op->inverse);
    lf_block_release(context_of(op), op->links);
    *op = (lf_coarse){0};
}

lf_status lf_coarse_site_term(const lf_coarse *op, lf_field *out, const lf_field *in, lf_parity parity)
{
    return multiply(op, parity, (product){out, NULL, 1, op->site_term, NULL, in});
}

lf_status lf_coarse_schur(const lf_coarse *op, lf_field *out, const lf_field *in)
{
    LF_TRY(hop(op, LF_ODD, out, NULL, 1, in));
    return hop(op, LF_EVEN, out, in, -1, op->sites->has_checkerboard ? out : in);
}

lf_status lf_coarse_prepare(const lf_coarse *op, lf_field *r, const lf_field *b)
{
    LF_TRY(multiply(op, LF_BOTH, (product){r, NULL, 1, op->inverse, NULL, b}));
    return op->sites->has_checkerboard ? hop(op, LF_EVEN, r, r, 1, r) : LF_OK;
}

lf_status lf_coarse_reconstruct(const lf_coarse *op, lf_field *x, const lf_field *r)
{
    return hop(op, LF_ODD, x, r, 1, x);
}

lf_status lf_coarse_block_term(const lf_coarse *op, const int block[4], int term, lf_field *out,
                               const lf_field *in)
{
    lf_frame frame = lf_enter_locally(context_of(op));
    lf_site_table neighbours[2] = {0};
    lf_field *part;
    lf_status status = lf_vectors_borrow(op->sites, LF_BOTH, in->params.count, &part);
    for (int half = 0; half < 2 && !status; half++)
        status = create_neighbours(op->sites, half, block, term, &neighbours[half]);
    if (!status)
        status = multiply(op, LF_BOTH, (product){part, term ? NULL : in, -1, op->links, neighbours, in});
    lf_table_free(&neighbours[LF_EVEN_HALF]);
    lf_table_free(&neighbours[LF_ODD_HALF]);
    return lf_leave(&frame, status ? status : lf_coarse_site_term(op, out, part, LF_BOTH));
}
