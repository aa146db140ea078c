#include "runtime/ranks/mpi_leave.h"

#include "runtime/ranks/mpi_messages.h"

#include <stdlib.h>

void lf_mpi_release_leavers(mpi_network *m)
{
    if (!m->has_released)
        MPI_Ibarrier(m->releasing, &m->last[RELEASED]);
    m->has_released = true;
}

static void begin_leaving(mpi_network *m)
{
    if (!m->is_leaving && m->network.ending)
        m->network.ending(m->network.ending_data, &m->notice);
    m->is_leaving = true;
}

/* A request that fails is given up. */
static bool has_finished(MPI_Request *request)
{
    int is_done = 0;
    return MPI_Test(request, &is_done, MPI_STATUS_IGNORE) || is_done;
}

static void go_on_leaving(mpi_network *m)
{
    if (!m->has_posted && m->notice.is_due) {
        lf_mpi_start_combining(m, m->notice.slots, LF_CHECK_SLOTS, &m->last[CHECK]);
        lf_mpi_start_combining(m, m->notice.message, LF_MESSAGE_VALUES, &m->last[MESSAGE]);
    }
    if (!m->has_posted)
        MPI_Ibarrier(m->ranks, &m->last[CLOSED]);
    m->has_posted = true;
    lf_mpi_release_leavers(m);
    m->has_ended = true;
    for (int i = 0; i < LAST_REQUESTS; i++)
        m->has_ended &= has_finished(&m->last[i]);
}

static void free_if_unused(mpi_network *m)
{
    if (!m->has_ended || !m->is_closed)
        return;
    if (m->cleanup.run)
        m->cleanup.run(m->cleanup.data);
    free(m->network.nodes);
    free(m);
}

void lf_mpi_progress_leaving(void)
{
    for (mpi_network **link = &lf_mpi.networks; *link;) {
        mpi_network *m = *link;
        if (m->is_leaving)
            go_on_leaving(m);
        if (!m->has_ended) {
            link = &m->next;
            continue;
        }
        *link = m->next;
        MPI_Comm_free(&m->ranks);
        MPI_Comm_free(&m->releasing);
        free_if_unused(m);
    }
}

/* A cleanup frees GPU memory that the caller may want next, which is worth a short wait. */
static bool is_worth_waiting(const mpi_network *m, double seconds_so_far)
{
    const bool others_know = m->last[MESSAGE] == MPI_REQUEST_NULL || m->last[RELEASED] == MPI_REQUEST_NULL;
    return !m->has_ended && (!others_know || (m->cleanup.run && seconds_so_far < 1));
}

/* A thread that may not call MPI leaves the rest to the next that does. */
void lf_mpi_close(lf_network *network, lf_cleanup cleanup)
{
    mpi_network *m = (mpi_network *)network;
    const double start = lf_seconds_now();
    lf_mpi_lock();
    m->cleanup = cleanup;
    begin_leaving(m);
    while (!m->has_ended && lf_mpi_may_call()) {
        lf_mpi_progress_leaving();
        if (!is_worth_waiting(m, lf_seconds_now() - start))
            break;
        lf_mpi_unlock();
        lf_mpi_sleep(50);
        lf_mpi_lock();
    }
    m->is_closed = true;
    free_if_unused(m);
    lf_mpi_unlock();
}

/* Other ranks may be waiting in any network, or to make a new one, so this rank leaves them all at once. */
static int leave_everything(MPI_Comm self, int key, void *attribute, void *unused)
{
    (void)self, (void)key, (void)attribute, (void)unused;
    MPI_Request notice = MPI_REQUEST_NULL;
    int votes[VOTES] = {0};
    lf_mpi_lock();
    MPI_Comm_rank(MPI_COMM_WORLD, &votes[EXITED]);
    votes[EXITED]++;
    if (lf_mpi.has_world && !lf_mpi.exited)
        MPI_Iallreduce(MPI_IN_PLACE, votes, VOTES, MPI_INT, MPI_MAX, lf_mpi.world, &notice);
    for (mpi_network *m = lf_mpi.networks; m; m = m->next)
        begin_leaving(m);
    for (lf_mpi_progress_leaving(); lf_mpi.networks || !has_finished(&notice); lf_mpi_progress_leaving())
        lf_mpi_sleep(50);
    if (lf_mpi.has_world)
        MPI_Comm_free(&lf_mpi.world);
    MPI_Op_free(&lf_mpi.merge);
    MPI_Type_free(&lf_mpi.reduction);
    MPI_Type_free(&lf_mpi.message_unit);
    return lf_mpi_end_call(NULL, MPI_SUCCESS);
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF before all else. */
int lf_mpi_leave_at_end(void)
{
    int key;
    MPI_TRY(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave_everything, &key, NULL));
    MPI_TRY(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
    return MPI_Comm_free_keyval(&key);
}
