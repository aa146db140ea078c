/* Each piece of work is queued between two events, after a copy of its skip flag, so that work which was
 * skipped is not counted. Events are read many at a time, so that the host seldom waits and the device stays
 * busy. */
#include "runtime/core/profile.h"

#include "runtime/core/trace.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PENDING = 256 };

typedef struct {
    lf_work work;
    void *start, *stop; /* made on first use */
} pending_work;

struct lf_profile {
    lf_owned owned;
    lf_profile_entry *entries;
    size_t count;
    pending_work pending[MAX_PENDING];
    int pending_count;
    int *skip_flags; /* pinned; one for each pending piece */
    lf_profile_entry *collected;
    size_t collected_count;
};

static void finish_profile(lf_owned *object)
{
    lf_profile *p = (lf_profile *)object;
    lf_context *context = object->context;
    context->profile = NULL;
    LF_DEVICE(context, release, p->skip_flags, true);
    for (const pending_work *w = p->pending; w < p->pending + MAX_PENDING && w->start; w++) {
        LF_DEVICE(context, event_destroy, w->start);
        if (w->stop)
            LF_DEVICE(context, event_destroy, w->stop);
    }
    free(p->entries);
    free(p->collected);
}

lf_status lf_profile_create(lf_context *context, lf_profile **profile)
{
    LF_TRY(lf_context_ready(context));
    LF_NEED(context, profile);
    if (context->profile)
        return LF_FAIL(&context->error, LF_ERR_STATE,
                       "the context has a profile already; destroy that first");
    void *skip_flags = NULL;
    *profile = NULL;
    LF_TRY(LF_DEVICE(context, allocate, sizeof(int[MAX_PENDING]), true, &skip_flags));
    lf_profile *made = lf_owned_create(context, sizeof *made, finish_profile);
    if (!made) {
        LF_DEVICE(context, release, skip_flags, true);
        return LF_ERR_MEMORY;
    }
    made->skip_flags = skip_flags;
    *profile = context->profile = made;
    return LF_OK;
}

void lf_profile_destroy(lf_profile *profile)
{
    lf_owned_destroy(profile);
}

static lf_profile_entry *entry_for(lf_profile *p, const lf_work *work)
{
    for (size_t i = 0; i < p->count; i++)
        if (strcmp(p->entries[i].name, work->name) == 0)
            return &p->entries[i];
    lf_profile_entry *grown = realloc(p->entries, (p->count + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    p->entries = grown;
    grown[p->count] = (lf_profile_entry){.name = work->name, .expression = work->expression};
    return &grown[p->count++];
}

/* Adds the pending work to the entries. It starts from the last, so that a failure leaves the rest
 * pending. */
static lf_status collect_pending(lf_profile *p)
{
    lf_context *context = p->owned.context;
    for (; p->pending_count; p->pending_count--) {
        const pending_work *w = &p->pending[p->pending_count - 1];
        double seconds;
        LF_TRY(LF_DEVICE(context, event_seconds, w->start, w->stop, &seconds));
        if (w->work.skip && p->skip_flags[p->pending_count - 1])
            continue;
        lf_profile_entry *entry = entry_for(p, &w->work);
        if (!entry)
            return LF_NO_MEMORY(&context->error);
        entry->calls += !w->work.continues;
        entry->seconds += seconds;
        entry->flops += w->work.flops;
        entry->bytes += w->work.bytes;
    }
    return LF_OK;
}

/* The tuner's trials are no part of the caller's work. */
static lf_profile *counting_profile(const lf_context *context)
{
    return context->is_tuning ? NULL : context->profile;
}

static lf_status start_clock(lf_profile *p, const lf_work *work, void *stream)
{
    lf_context *context = p->owned.context;
    if (p->pending_count == MAX_PENDING)
        LF_TRY(collect_pending(p));
    pending_work *w = &p->pending[p->pending_count];
    w->work = *work;
    if (!w->start)
        LF_TRY(LF_DEVICE(context, event_create, true, &w->start));
    if (!w->stop)
        LF_TRY(LF_DEVICE(context, event_create, true, &w->stop));
    if (work->skip)
        LF_TRY(LF_DEVICE(context, copy, &p->skip_flags[p->pending_count], work->skip, sizeof *p->skip_flags,
                         stream));
    return LF_DEVICE(context, event_record, w->start, stream);
}

lf_status lf_work_begin(lf_context *context, const lf_work *work, void *stream)
{
    lf_profile *p = counting_profile(context);
    if (!context->is_tuning && !work->continues)
        lf_log(context, LF_LOG_DEBUG, "queueing %s%s%s", work->name, *work->expression ? ": " : "",
               work->expression);
    lf_range_begin(context, work->name);
    const lf_status status = p ? start_clock(p, work, stream) : LF_OK;
    return status ? lf_range_end(context, status) : LF_OK;
}

lf_status lf_work_end(lf_context *context, lf_status status, void *stream)
{
    lf_profile *p = counting_profile(context);
    if (p && !status) {
        status = LF_DEVICE(context, event_record, p->pending[p->pending_count].stop, stream);
        p->pending_count += !status;
    }
    return lf_range_end(context, status);
}

static int longest_first(const void *a, const void *b)
{
    const lf_profile_entry *x = a, *y = b;
    return x->seconds != y->seconds ? x->seconds < y->seconds ? 1 : -1 : strcmp(x->name, y->name);
}

lf_status lf_profile_collect(lf_profile *profile, size_t *count)
{
    LF_NEED_HANDLE(profile);
    LF_NEED(profile->owned.context, count);
    LF_TRY(collect_pending(profile));
    lf_profile_entry *table = malloc((profile->count + 1) * sizeof *table);
    if (!table)
        return LF_NO_MEMORY(&profile->owned.context->error);
    for (size_t i = 0; i < profile->count; i++) {
        lf_profile_entry *entry = &table[i];
        *entry = profile->entries[i];
        entry->gflops = entry->seconds > 0 ? 1e-9 * entry->flops / entry->seconds : 0;
        entry->gbs = entry->seconds > 0 ? 1e-9 * entry->bytes / entry->seconds : 0;
    }
    qsort(table, profile->count, sizeof *table, longest_first);
    free(profile->collected);
    profile->collected = table;
    *count = profile->collected_count = profile->count;
    return LF_OK;
}

const lf_profile_entry *lf_profile_get(const lf_profile *profile, size_t index)
{
    return profile && index < profile->collected_count ? &profile->collected[index] : NULL;
}
