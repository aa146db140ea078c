/* The row that a file leaves out of an SU(n) matrix. */
#ifndef LF_QCD_IO_LAST_ROW_H
#define LF_QCD_IO_LAST_ROW_H

/* Sets the last row of `matrix`, [row][column][re, im], to the complex conjugate of its cofactors.
 * `n` is from 2 to LF_MAX_LINK_NC. */
void lf_last_row_rebuild(int n, double *matrix);

#endif
