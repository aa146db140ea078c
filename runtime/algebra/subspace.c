#include "runtime/algebra/subspace.h"

#include "launchers.h"
#include "runtime/core/frame.h"
#include "runtime/core/workspace.h"
#include "runtime/field/layout.h"

#include <math.h>
#include <string.h>

/* A rotation takes the sites in this many pieces. */
enum { PIECES = 8 };

/* This rank's sites of one parity, in runs that each have their own matrix. */
typedef struct {
    int count, first;        /* the runs, and the time slice of the first */
    unsigned sites;          /* in each */
    const unsigned *indices; /* 0, 1, 2 and so on, on the device; NULL if no launch starts beyond site 0 */
} site_runs;

static lf_status find_runs(const lf_lattice *lattice, int slices, bool is_in_pieces, site_runs *runs)
{
    const lf_part *part = &lattice->part;
    const unsigned sites = (unsigned)(part->sites / 2);
    const int count = slices > 1 ? part->extent[3] : 1;
    *runs = (site_runs){count, slices > 1 ? part->origin[3] : 0, sites / (unsigned)count, NULL};
    if (slices == 1 && !is_in_pieces)
        return LF_OK;
    unsigned *indices;
    const void *copy;
    LF_TRY(LF_BORROW(lattice->context, indices, sites));
    for (unsigned i = 0; i < sites; i++)
        indices[i] = i;
    LF_TRY(lf_borrow_upload(lattice->context, indices, sites * sizeof *indices, &copy));
    runs->indices = copy;
    return LF_OK;
}

static lf_local_site on_sites(const lf_field *field, const site_runs *runs, unsigned first, unsigned end)
{
    return (lf_local_site){.parity = field->params.parity,
                           .sites = {runs->indices ? runs->indices + first : NULL, end - first},
                           .stream = field->owned.context->stream};
}

lf_status lf_borrow_matrices(lf_context *context, int slices, int rows, int columns, lf_matrices *m)
{
    *m = (lf_matrices){slices, rows, columns, NULL};
    return LF_BORROW(context, m->entries, (size_t)slices * (size_t)rows * (size_t)columns + 1);
}

/* The block kernels take single members, so vectors that span several go through them a member at a time. */
static lf_status borrow_members(lf_vector_list vectors, int member, lf_vector_list *members)
{
    members->count = vectors.count;
    LF_TRY(LF_BORROW(vectors.items->owned.context, members->items, vectors.count));
    for (int i = 0; i < vectors.count; i++) {
        members->items[i] = lf_field_member(&vectors.items[i], member);
        members->items[i].gap = vectors.items[i].params.span - 1;
    }
    return LF_OK;
}

/* Adds to the rows from `first` on, for vectors that follow one another in one set. */
static lf_status project_rows(lf_vector_list x, const lf_field *y, double factor, lf_matrices dots, int first)
{
    lf_field set;
    lf_complex *found;
    LF_TRY(lf_vectors_as_set(x, &set));
    LF_TRY(LF_BORROW(y->owned.context, found, (size_t)x.count * (size_t)dots.columns * (size_t)dots.slices));
    const lf_unit_dot_args args = {.x = &set,
                                   .y = y,
                                   .factor = factor,
                                   .dots = found,
                                   .with = {.slices = dots.slices > 1, .one_column = dots.columns == 1}};
    LF_TRY(lf_launch_unit_dot(&args, lf_on(set.params.parity)));
    for (int i = 0; i < x.count; i++)
        for (int j = 0; j < dots.columns; j++)
            for (int slice = 0; slice < dots.slices; slice++, found++)
                lf_column(dots, slice, j)[first + i] += (found->re + I * found->im) / factor;
    return LF_OK;
}

static lf_status project_member(lf_vector_list x, lf_vector_list y, int member, double factor,
                                lf_matrices dots)
{
    lf_field columns;
    lf_frame frame = lf_enter_locally(y.items->owned.context);
    LF_STEP(borrow_members(x, member, &x));
    LF_STEP(borrow_members(y, member, &y));
    LF_STEP(lf_vectors_as_set(y, &columns));
    for (int first = 0, end; first < x.count; first = end) {
        end = first + lf_vectors_in_one_set(lf_vector_range(x, first, x.count));
        LF_STEP(project_rows(lf_vector_range(x, first, end), &columns, factor, dots, first));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_subspace_project(lf_vector_list x, lf_vector_list y, double bound, lf_matrices dots)
{
    /* The margin is for vectors whose norm was rounded. */
    const double factor = ldexp(0.5, -ilogb(fmax(1.01 * bound, 1e-300)));
    memset(dots.entries, 0,
           (size_t)dots.slices * (size_t)dots.rows * (size_t)dots.columns * sizeof *dots.entries);
    for (int member = 0; member < y.items->params.span; member++)
        LF_TRY(project_member(x, y, member, factor, dots));
    return LF_OK;
}

/* Puts `rows` rows of this rank's matrices on the device, row by row as the kernel reads them. */
static lf_status upload_rows(lf_context *context, const site_runs *runs, lf_matrices a, int first, int rows,
                             const lf_complex **copy)
{
    const size_t count = (size_t)runs->count * (size_t)rows * (size_t)a.columns;
    double complex *entries;
    const void *on_device;
    LF_TRY(LF_BORROW(context, entries, count));
    for (int run = 0; run < runs->count; run++)
        for (int j = 0; j < a.columns; j++)
            for (int i = 0; i < rows; i++)
                entries[((size_t)run * rows + i) * a.columns + j] =
                    lf_column(a, runs->first + run, j)[first + i];
    LF_TRY(lf_borrow_upload(context, entries, count * sizeof *entries, &on_device));
    *copy = on_device;
    return LF_OK;
}

/* Launches block_caxpy on the sites from `first` up to `end`, each run of them with its own matrix. */
static lf_status add_on_sites(lf_block_caxpy_args args, const site_runs *runs, unsigned first, unsigned end)
{
    const lf_complex *matrices = args.a_on_device;
    const size_t entries = (size_t)args.x->params.count * (size_t)args.y->params.count;
    args.with.precise = args.y->params.precision != LF_DOUBLE;
    args.with.one_column = args.y->params.count == 1;
    for (unsigned stop; first < end; first = stop) {
        const unsigned run = first / runs->sites;
        stop = (run + 1) * runs->sites < end ? (run + 1) * runs->sites : end;
        args.a_on_device = matrices + run * entries;
        LF_TRY(lf_launch_block_caxpy_locally(&args, on_sites(args.x, runs, first, stop)));
    }
    return LF_OK;
}

static lf_status add_member(double factor, lf_vector_list x, lf_matrices a, lf_vector_list y, int member)
{
    lf_context *context = y.items->owned.context;
    lf_field rows, columns;
    site_runs runs;
    lf_block_caxpy_args args = {.x = &rows, .y = &columns, .factor = factor};
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(borrow_members(x, member, &x));
    LF_STEP(borrow_members(y, member, &y));
    LF_STEP(find_runs(y.items->lattice, a.slices, false, &runs));
    LF_STEP(lf_vectors_as_set(y, &columns));
    for (int j = 0; j < y.count; j++)
        lf_field_touch(&y.items[j]);
    for (int first = 0, end; first < x.count; first = end) {
        end = first + lf_vectors_in_one_set(lf_vector_range(x, first, x.count));
        LF_STEP(lf_vectors_as_set(lf_vector_range(x, first, end), &rows));
        LF_STEP(upload_rows(context, &runs, a, first, end - first, &args.a_on_device));
        LF_STEP(add_on_sites(args, &runs, 0, runs.sites * (unsigned)runs.count));
    }
    return lf_leave(&frame, LF_OK);
}

lf_status lf_subspace_add(double factor, lf_vector_list x, lf_matrices a, lf_vector_list y)
{
    for (int member = 0; member < y.items->params.span; member++)
        LF_TRY(add_member(factor, x, a, y, member));
    return LF_OK;
}

/* A rotation in progress. In native order a run of tiles is a run of bytes, so each spare field can hold the
 * same piece of PIECES new vectors. */
typedef struct {
    lf_vector_list old;
    lf_field *spare;
    lf_view *views;
    site_runs runs;
    lf_block_caxpy_args args;
    unsigned tiles, piece; /* of one parity: in all, and in a piece */
    size_t tile_bytes;
} rotation;

/* Where the piece of new vector j is, for one of its parities. */
static char *piece_of(const rotation *r, int j, int odd)
{
    const size_t parities = (size_t)lf_parity_count(r->spare->params.parity);
    return r->spare->arrays[0] + ((size_t)j * parities + (size_t)odd) * r->piece * r->tile_bytes;
}

static lf_status rotate_piece(rotation *r, int count, unsigned first, unsigned end)
{
    lf_context *context = r->spare->owned.context;
    const lf_parity parity = r->spare->params.parity;
    const unsigned sites = r->runs.sites * (unsigned)r->runs.count;
    const long long skipped = first * (long long)r->tile_bytes,
                    piece_bytes = piece_of(r, 0, 1) - piece_of(r, 0, 0);
    for (int j = 0; j < count; j++)
        r->views[j] = (lf_view){.array = {piece_of(r, j, 0)},
                                .even = -skipped,
                                .odd = (parity == LF_BOTH ? piece_bytes : 0) - skipped};
    lf_field pieces = *r->spare;
    const void *list;
    LF_TRY(lf_borrow_upload(context, r->views, (size_t)count * sizeof *r->views, &list));
    pieces.list = list;
    pieces.params.count = count;
    lf_block_caxpy_args args = r->args;
    args.y = &pieces;
    LF_TRY(lf_field_zero(r->spare));
    LF_TRY(add_on_sites(args, &r->runs, first * LF_TILE, end * LF_TILE < sites ? end * LF_TILE : sites));
    for (int j = 0; j < count; j++) {
        const lf_field *to = &r->old.items[j];
        for (int odd = 0; odd < lf_parity_count(parity); odd++) {
            const lf_parity own = parity == LF_BOTH ? (odd ? LF_ODD : LF_EVEN) : parity;
            LF_TRY(LF_DEVICE(context, copy, lf_field_region(to, 0, own).start + skipped, piece_of(r, j, odd),
                             (end - first) * r->tile_bytes, context->stream));
        }
        lf_field_touch(to);
    }
    return LF_OK;
}

static lf_status rotate_members(lf_vector_list x, lf_matrices a)
{
    const lf_field *model = x.items;
    lf_context *context = model->owned.context;
    lf_field old;
    rotation r = {.old = x, .args = {.x = &old, .factor = 1}};
    r.tiles = (unsigned)((model->lattice->part.sites / 2 + LF_TILE - 1) / LF_TILE);
    r.piece = (r.tiles + PIECES - 1) / PIECES;
    r.tile_bytes = model->layout.parity_bytes / r.tiles;
    lf_field_params params = model->params;
    params.count = (int)(((size_t)a.columns * r.piece + r.tiles - 1) / r.tiles);
    params.contents = LF_UNINITIALISED;
    lf_frame frame = lf_enter_locally(context);
    LF_STEP(lf_borrow_field(model->lattice, &params, &r.spare));
    LF_STEP(LF_BORROW(context, r.views, a.columns));
    LF_STEP(find_runs(model->lattice, a.slices, true, &r.runs));
    LF_STEP(lf_vectors_as_set(x, &old));
    LF_STEP(upload_rows(context, &r.runs, a, 0, x.count, &r.args.a_on_device));
    for (unsigned first = 0; first < r.tiles; first += r.piece)
        LF_STEP(rotate_piece(&r, a.columns, first, first + r.piece < r.tiles ? first + r.piece : r.tiles));
    return lf_leave(&frame, LF_OK);
}

lf_status lf_subspace_rotate(lf_vector_list x, lf_matrices a)
{
    lf_frame frame = lf_enter_locally(x.items->owned.context);
    for (int member = 0; member < x.items->params.span; member++) {
        lf_vector_list members;
        LF_STEP(borrow_members(x, member, &members));
        LF_STEP(rotate_members(members, a));
    }
    return lf_leave(&frame, LF_OK);
}

/* A rank that lacks the slice launches on no sites, since the first launch of a kernel is collective. */
static lf_status swap_vectors(const site_runs *runs, int slice, const lf_field *x, const lf_field *y,
                              const lf_field *spare)
{
    const unsigned run = (unsigned)(slice - runs->first);
    const lf_local_site where = run < (unsigned)runs->count
                                    ? on_sites(x, runs, run * runs->sites, (run + 1) * runs->sites)
                                    : on_sites(x, runs, 0, 0);
    const lf_field *ring[] = {spare, x, y, spare};
    for (int i = 0; i < 3; i++) {
        LF_TRY(
            lf_launch_copy_spinor_locally(&(lf_copy_spinor_args){.out = ring[i], .in = ring[i + 1]}, where));
        lf_field_touch(ring[i]);
    }
    return LF_OK;
}

static void swap_numbers(double *numbers, size_t i, size_t j)
{
    const double first = numbers[i];
    numbers[i] = numbers[j];
    numbers[j] = first;
}

/* A selection sort, since it moves the fewest vectors. */
lf_status lf_subspace_sort(lf_vector_list x, int slices, int pitch, double *keys, double *companions)
{
    lf_field *spare;
    site_runs runs;
    lf_frame frame = lf_enter_locally(x.items->owned.context);
    LF_STEP(lf_borrow_like(x.items, x.items->params.precision, x.items->params.parity, &spare));
    LF_STEP(find_runs(x.items->lattice, slices, false, &runs));
    for (int slice = 0; slice < slices; slice++)
        for (size_t i = 0, row = (size_t)slice * (size_t)pitch; i < (size_t)x.count; i++) {
            size_t largest = i;
            for (size_t j = i + 1; j < (size_t)x.count; j++)
                largest = keys[row + j] > keys[row + largest] ? j : largest;
            if (largest == i)
                continue;
            LF_STEP(swap_vectors(&runs, slice, &x.items[i], &x.items[largest], spare));
            swap_numbers(keys, row + i, row + largest);
            if (companions)
                swap_numbers(companions, row + i, row + largest);
        }
    return lf_leave(&frame, LF_OK);
}
