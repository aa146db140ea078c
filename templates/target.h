/* The words and operations that differ between the GPU and the CPU. */
#include "target/cpu.h"
#include "target/gpu.h"

#if LF_PACK == 1
/* Contraction is off on both targets, so these are the only fused multiply-adds. */
#define lf_fma LF_MATH(fma)
#define lf_fnma(a, b, c) lf_fma(-(a), b, c)
#define lf_term_fma LF_DOUBLE_MATH(fma) /* only for factors that were values */
#define lf_abs LF_MATH(fabs)
#endif
#define LF_PI 3.14159265358979323846
#define lf_sqrt LF_MATH(sqrt)
#define lf_cos LF_MATH(cos)
#define lf_sin LF_MATH(sin)
#define lf_atan2 LF_MATH(atan2)
#define lf_acos LF_MATH(acos)
