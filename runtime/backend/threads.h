/* The OpenMP threads of a process. */
#ifndef LF_BACKEND_THREADS_H
#define LF_BACKEND_THREADS_H

/* The number of threads for this process, as one of `sharers` ranks on its node. It is OpenMP's own number,
 * but no more than a fair share of the cores unless OMP_NUM_THREADS is set. */
int lf_host_threads(int sharers);

#endif
