/* The expression's lf_compute() follows. All that it calls is in math/. */
#include "math/spinor.h"
