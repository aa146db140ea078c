/* Runs lf_body() for every site, role and phase, and gathers the results. It follows the kernel's text. */
#include "launch/cpu.h"
#include "launch/gpu.h"
