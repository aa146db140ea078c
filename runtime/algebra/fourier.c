/* Axes that a rank has whole are transformed in place. Along a divided axis, the ranks of a row deal out
 * the lines by way of the host, so that each has its share whole, and then deal them back. */
#include "runtime/algebra/fourier.h"

#include "runtime/core/profile.h"
#include "runtime/ranks/network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    float re, im;
} number;

typedef struct {
    lf_fft_shape shape; /* of the rank's part */
    void *plan;
    /* Along a divided axis: the ranks of the row, their spacing, and the lines that each takes. */
    int ranks, rank_stride;
    long long share;
} stage;

struct lf_fourier {
    lf_context *context;
    const lf_field *field;
    stage stages[4];
    int count;
    lf_block *lines;
    void *host[2];
    lf_request *requests;
};

static size_t message_bytes(const stage *s)
{
    return (size_t)(s->share * s->shape.extents[0]) * sizeof(number);
}

static stage stage_from(const lf_field *field, int first, int axes)
{
    const lf_part *part = &field->lattice->part;
    const bool is_divided = part->divided >> first & 1;
    stage s = {.shape = {.rank = 1, .inner = 1}, .rank_stride = 1};
    while (!is_divided && s.shape.rank < LF_COUNT(s.shape.extents) && first + s.shape.rank < axes &&
           !(part->divided >> (first + s.shape.rank) & 1))
        s.shape.rank++;
    for (int i = 0; i < s.shape.rank; i++)
        s.shape.extents[i] = part->extent[first + s.shape.rank - 1 - i];
    for (int mu = 0; mu < first; mu++) {
        s.shape.inner *= part->extent[mu];
        s.rank_stride *= part->grid[mu];
    }
    const long long lines = part->sites * field->params.nc * field->params.ns / lf_fft_length(&s.shape);
    s.shape.outer = lines / s.shape.inner;
    s.ranks = is_divided ? part->grid[first] : 0;
    /* Messages are multiples of 32 bytes. */
    s.share = is_divided ? (lines + 4 * s.ranks - 1) / (4 * s.ranks) * 4 : 0;
    return s;
}

static lf_status allocate_buffers(lf_fourier *f, size_t bytes)
{
    f->requests = calloc(2 * (size_t)f->context->info.ranks, sizeof *f->requests);
    if (!f->requests)
        return LF_NO_MEMORY(&f->context->error);
    for (int i = 0; i < 2; i++) {
        LF_TRY(LF_DEVICE(f->context, allocate, bytes, true, &f->host[i]));
        memset(f->host[i], 0, bytes);
    }
    return lf_block_acquire(f->context, bytes, LF_DEVICE_MEMORY, &f->lines);
}

lf_status lf_fourier_open(const lf_field *field, int axes, lf_fourier **fourier)
{
    lf_context *context = field->owned.context;
    lf_fourier *f = *fourier = malloc(sizeof *f);
    if (!f)
        return LF_NO_MEMORY(&context->error);
    *f = (lf_fourier){.context = context, .field = field};
    /* Transforms launch no kernel of ours, and a rehearsal has no other ranks to deal lines to. */
    if (context->rehearsal)
        return LF_OK;
    size_t bytes = 0;
    for (int mu = 0; mu < axes; mu += f->stages[f->count++].shape.rank) {
        const stage *s = &f->stages[f->count];
        f->stages[f->count] = stage_from(field, mu, axes);
        bytes = bytes > message_bytes(s) * (size_t)s->ranks ? bytes : message_bytes(s) * (size_t)s->ranks;
    }
    if (bytes)
        LF_TRY(allocate_buffers(f, bytes));
    for (stage *s = f->stages; s < f->stages + f->count; s++) {
        const lf_fft_shape dealt = {1, {s->shape.extents[0] * s->ranks}, s->share, 1};
        LF_TRY(LF_DEVICE(context, fft_plan, s->ranks ? &dealt : &s->shape,
                         s->ranks && f->lines ? f->lines->memory : field->arrays[0], &s->plan));
    }
    return lf_ranks_agree(&context->ranks, (lf_agreement){"the Fourier transform", (uint64_t)axes}, NULL);
}

void lf_fourier_close(lf_fourier *f)
{
    if (!f)
        return;
    for (int i = 0; i < f->count && f->stages[i].plan; i++)
        LF_DEVICE(f->context, fft_destroy, f->stages[i].plan);
    lf_block_release(f->context, f->lines);
    for (int i = 0; i < 2; i++)
        LF_DEVICE(f->context, release, f->host[i], true);
    free(f->requests);
    free(f);
}

/* Between the rank's part and messages, each [place along the axis][line of the receiver's share]. */
static void sort_lines(const lf_fourier *f, const stage *s, number *part, number *messages, bool outwards)
{
    const long long length = s->shape.extents[0], inner = s->shape.inner;
    (void)f; /* for a checker that ignores OpenMP */
#pragma omp parallel for schedule(static) num_threads(f->context->device.host_threads)
    for (long long line = 0; line < inner * s->shape.outer; line++) {
        number *own = part + line / inner * length * inner + line % inner;
        number *sent = messages + line / s->share * length * s->share + line % s->share;
        for (long long i = 0; i < length; i++)
            *(outwards ? &sent[i * s->share] : &own[i * inner]) =
                outwards ? own[i * inner] : sent[i * s->share];
    }
}

/* Message i of `out` goes to the i-th rank of the row, whose own for this rank becomes message i of `in`. */
static lf_status deal(const lf_fourier *f, const stage *s, char *out, char *in)
{
    lf_network *network = lf_ranks_network(&f->context->ranks);
    const int rank = f->context->info.rank, place = rank / s->rank_stride % s->ranks;
    const size_t bytes = message_bytes(s);
    LF_TRY(
        lf_ranks_agree(&f->context->ranks, (lf_agreement){"the Fourier transform's messages", bytes}, NULL));
    memcpy(in + (size_t)place * bytes, out + (size_t)place * bytes, bytes);
    int code = 0;
    for (int waits = 0; waits < 2; waits++)
        for (int i = 0; i < 2 * s->ranks; i++) {
            const int other = i / 2, sends = i % 2;
            const int result =
                other == place ? 0
                : waits        ? network->finish(network, &f->requests[i], true)
                        : network->post(network, sends, (sends ? out : in) + (size_t)other * bytes, bytes,
                                        rank + (other - place) * s->rank_stride, &f->requests[i]);
            code = code ? code : result;
        }
    return lf_ranks_status(&f->context->ranks, code);
}

static lf_status copy_now(lf_context *context, void *to, const void *from, size_t bytes)
{
    LF_TRY(LF_DEVICE(context, copy, to, from, bytes, context->stream));
    return LF_DEVICE(context, wait, context->stream);
}

/* It is credited with the usual 5 N log2 N flops, and with reading and writing each number once. */
static lf_status transform(lf_context *context, const stage *s, bool inverse)
{
    const double length = (double)lf_fft_length(&s->shape) * (s->ranks ? s->ranks : 1);
    const double numbers = length * (double)(s->ranks ? s->share : s->shape.inner * s->shape.outer);
    const lf_work work = {"fft", "", 5 * numbers * log2(length), 2 * numbers * sizeof(number), NULL, false};
    LF_TRY(lf_work_begin(context, &work, context->stream));
    return lf_work_end(context, LF_DEVICE(context, fft_run, s->plan, inverse, context->stream),
                       context->stream);
}

static lf_status run_divided(const lf_fourier *f, const stage *s, bool inverse)
{
    lf_context *context = f->context;
    const size_t own = (size_t)(s->shape.outer * s->shape.extents[0] * s->shape.inner) * sizeof(number);
    const size_t dealt = message_bytes(s) * (size_t)s->ranks;
    LF_TRY(copy_now(context, f->host[0], f->field->arrays[0], own));
    sort_lines(f, s, f->host[0], f->host[1], true);
    LF_TRY(deal(f, s, f->host[1], f->host[0]));
    LF_TRY(copy_now(context, f->lines->memory, f->host[0], dealt));
    LF_TRY(transform(context, s, inverse));
    LF_TRY(copy_now(context, f->host[0], f->lines->memory, dealt));
    LF_TRY(deal(f, s, f->host[0], f->host[1]));
    sort_lines(f, s, f->host[0], f->host[1], false);
    return copy_now(context, f->field->arrays[0], f->host[0], own);
}

lf_status lf_fourier_run(lf_fourier *f, bool inverse)
{
    lf_field_touch(f->field);
    for (const stage *s = f->stages; s < f->stages + f->count; s++)
        LF_TRY(s->ranks ? run_divided(f, s, inverse) : transform(f->context, s, inverse));
    return LF_OK;
}
