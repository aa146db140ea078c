#include "tests/milc/caller.h"

void *communicator_handle(bool is_reversed)
{
    (void)is_reversed;
    return NULL;
}
