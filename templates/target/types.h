/* The numbers that a kernel computes with. */

#if LF_ARITHMETIC_BITS == 64
typedef double lf_real;
#else
typedef float lf_real;
#endif
typedef unsigned long long lf_word;
