/* Where this variant's branches were cut out, some variables have lost their use. */
#ifdef __CUDACC__
#pragma nv_diag_suppress declared_but_not_referenced, set_but_not_used
#else
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#endif
