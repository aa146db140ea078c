#include "runtime/backend/float_mode.h"

#include <string.h>

bool lf_float_mode_reset(femode_t *saved)
{
    /* fegetmode() leaves reserved members unwritten. */
    femode_t usual = {0};
    *saved = usual;
    fegetmode(saved);
    fesetmode(FE_DFL_MODE);
    fegetmode(&usual);
    return memcmp(saved, &usual, sizeof usual) != 0;
}
