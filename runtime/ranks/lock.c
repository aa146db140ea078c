#include "runtime/ranks/lock.h"

#include <sched.h>
#include <stdatomic.h>

static atomic_uint next_ticket, now_serving;
static atomic_flag is_reserved = ATOMIC_FLAG_INIT;

void lf_mpi_lock(void)
{
    const unsigned ticket = next_ticket++;
    while (now_serving != ticket)
        sched_yield();
}

void lf_mpi_unlock(void)
{
    now_serving++;
}

bool lf_blocking_call_reserve(void)
{
    return !atomic_flag_test_and_set(&is_reserved);
}

void lf_blocking_call_release(void)
{
    atomic_flag_clear(&is_reserved);
}
