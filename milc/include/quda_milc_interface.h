/* The functions that MILC calls in QUDA, served by latforge. docs/milc.md says how to build MILC with them.
 * Names, arguments and the layout of the structs are those of QUDA at commit 9521952.
 *
 * Arrays are in host memory and span this rank's sites, the even ones first. A `precision` of 1 says that all
 * of a call's arrays hold floats, and 2 doubles. Vectors have both parities. Arrays of links are
 * [site][direction][row][column], and carry the staggered phases and the boundary sign.
 *
 * All ranks make each call together, from one thread. After an error a function prints it and ends the job.
 */
#ifndef LATFORGE_QUDA_MILC_INTERFACE_H
#define LATFORGE_QUDA_MILC_INTERFACE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Starting and ending */

typedef enum { QUDA_SILENT, QUDA_SUMMARIZE, QUDA_VERBOSE, QUDA_DEBUG_VERBOSE } QudaVerbosity;

typedef struct {
    const int *latsize;  /* the four extents of the whole lattice */
    const int *machsize; /* the ranks along each axis */
    int device;          /* the ranks of a node take its GPUs in turn from this one */
} QudaLayout_t;

typedef struct {
    QudaVerbosity verbosity;
    QudaLayout_t layout;
} QudaInitArgs_t;

/* Gives the next qudaInit() a pointer to its MPI_Comm, or NULL for a program without MPI. The default is
 * MPI_COMM_WORLD. */
void qudaSetMPICommHandle(void *handle);

/* Opens the GPU, or the CPU if there is none. It first ends what an earlier call began. */
void qudaInit(QudaInitArgs_t args);

/* Frees all that the library holds. */
void qudaFinalize(void);

/* Host memory that is aligned to 64 bytes and not zeroed. It needs no qudaInit(), and no other rank. */
void *qudaAllocatePinned(size_t bytes);

/* Frees that memory. NULL is allowed. */
void qudaFreePinned(void *memory);

/* Fat and long links */

typedef struct {
    int su3_source, use_pinned_memory; /* ignored */
} QudaFatLinkArgs_t;

/* Smears `links`. The weights are those of the link itself, the Naik term, the staples of 3, 5 and 7 links
 * and the Lepage term. `lng` may be NULL. */
void qudaLoadKSLink(int precision, QudaFatLinkArgs_t args, const double weights[6], void *links, void *fat,
                    void *lng);

/* Smears `links` in the same way into `fat`, which may be NULL, and projects that onto U(3). */
void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t args, const double weights[6], void *links,
                            void *fat, void *projected);

/* The staggered operator D and its solvers
 *
 * Each call notices any change of the links, whatever *iterations is on entry. It writes only the parity
 * `evenodd` of its results, which may be the arrays of its sources. A residual is the true |r| / |b|, and a
 * heavy-quark one the root of the mean over sites of |r|^2 / |x|^2. A solve ends below each target that is
 * not 0. One that falls short is no error: it gives a warning, and returns what it has reached. */

typedef enum { QUDA_EVEN_PARITY, QUDA_ODD_PARITY } QudaParity;

typedef struct {
    int max_iter; /* 0 for the library's own limit */
    QudaParity evenodd;
    int mixed_precision; /* CG iterates in: 0 the call's `inner_precision`, 1 single, 2 the fastest */
    /* The rest is ignored, as the links have it all. */
    double boundary_phase[4];
    int make_resident_solution, use_resident_solution, solver_type;
    double tadpole, naik_epsilon;
} QudaInvertArgs_t;

/* result = D source */
void qudaDslash(int precision, int inner_precision, QudaInvertArgs_t args, const void *fat, const void *lng,
                void *source, void *result, int *iterations);

/* Solves (4 mass^2 - D D) x = source, starting from the x that is given. */
void qudaInvert(int precision, int inner_precision, double mass, QudaInvertArgs_t args, double target,
                double heavy_quark_target, const void *fat, const void *lng, void *source, void *x,
                double *residual, double *heavy_quark_residual, int *iterations);

/* qudaInvert() for `count` sources at once. It gives their worst residuals, and the sum of their iterations.
 */
void qudaInvertMsrc(int precision, int inner_precision, double mass, QudaInvertArgs_t args, double target,
                    double heavy_quark_target, const void *fat, const void *lng, void **sources, void **x,
                    double *residual, double *heavy_quark_residual, int *iterations, int count);

/* Solves (shifts[i] - D D) x[i] = source from zero, for `count` shifts in any order. Each has its own targets
 * and residuals. The least heavy-quark target that is not 0 holds for all, and a target of 0 stands for the
 * first shift's. If there is such a 0, every shift is updated for as long as CG iterates. So it is if the
 * first target is above 5e-5, and `mixed_precision` is then taken as 0. *iterations receives those of the
 * slowest shift. */
void qudaMultishiftInvert(int precision, int inner_precision, int count, double *shifts,
                          QudaInvertArgs_t args, const double *targets, const double *heavy_quark_targets,
                          const void *fat, const void *lng, void *source, void **x, double *residuals,
                          double *heavy_quark_residuals, int *iterations);

/* Sources and sinks
 *
 * These too notice any change of their links, whatever `reload` or `compute_2link` says, and a result may be
 * the array of the source. They work in double precision. */

/* With `way` 1, result(x) = U(x) source(x + axis). 2 is the hop from behind, and 3 the mean of the two. */
void qudaShift(int precision, int inner_precision, const void *links, void *source, void *result, int axis,
               int way, int reload);

/* Applies MILC's spin-taste operator, with its signs counted from the lattice's origin. The bits 1, 2, 4 and
 * 8 stand for the gamma matrices of x, y, z and t. `links` may be NULL if the spin equals the taste. */
void qudaSpinTaste(int precision, int inner_precision, const void *links, void *source, void *result,
                   int spin, int taste, int reload);

typedef struct {
    int n_steps;
    double width;
    int compute_2link; /* ignored */
    int delete_2link;  /* end with qudaFreeTwoLink() */
    int t0;            /* the one time slice that changes, or a negative number for all */
    int laplaceDim;    /* must be 3 */
} QudaTwoLinkQuarkSmearArgs_t;

/* Multiplies `vector` by (1 + width^2 L / (16 n_steps))^n_steps, where L is the spatial Laplacian with hops
 * of two sites. */
void qudaTwoLinkGaussianSmear(int precision, int inner_precision, void *links, void *vector,
                              QudaTwoLinkQuarkSmearArgs_t args);

/* Frees the library's copy of the links of sources and sinks. */
void qudaFreeTwoLink(void);

/* The factor of one axis: i sin, cos or exp(i ...) of 2 pi n (x - origin) / L. */
typedef enum { QUDA_FFT_SYMM_ODD = 1, QUDA_FFT_SYMM_EVEN, QUDA_FFT_SYMM_EO } QudaFFTSymmType;

typedef struct {
    int n_mom;
    int *mom_modes;            /* [momentum][axis]: n */
    QudaFFTSymmType *fft_type; /* [momentum][axis] */
    int *source_position;      /* the origin's four coordinates */
    double flops, dtime;       /* receive this rank's work and the call's seconds */
} QudaContractArgs_t;

/* Adds to correlators[momentum][t][re, im], on every rank, the sum over the time slice t of the four factors
 * times antiquark^+ quark. */
void qudaContractFT(int precision, QudaContractArgs_t *args, void *antiquark, void *quark,
                    double *correlators);

/* The links in MILC's sites
 *
 * If `phased` is set they carry the staggered phases and the sign of antiperiodic time. A function works on
 * the links without those, and writes them back as they came. */

typedef struct {
    void *site;         /* the array of sites, or NULL if the links and momenta have arrays of their own */
    void *link;         /* that of the links */
    size_t link_offset; /* the bytes before a site's four links */
    void *mom;          /* that of the momenta */
    size_t mom_offset;  /* the bytes before a site's four momenta, or 0 if it has none */
    size_t size;        /* the bytes of a site */
} QudaMILCSiteArg_t;

/* The means of Re Tr / 3 over all plaquettes, the spatial ones and the temporal ones. */
void qudaPlaquettePhased(int precision, double plaquettes[3], QudaMILCSiteArg_t *sites, int phased);

/* The mean trace of the loops that wind once round `axis`, as its real and imaginary parts. */
void qudaPolyakovLoopPhased(int precision, double loop[2], int axis, QudaMILCSiteArg_t *sites, int phased);

/* traces[i][re, im] = factor weights[i] times the sum over sites of the trace of closed path i. That has
 * lengths[i] steps, at most `longest`: mu for one forwards along the axis mu, and 7 - mu for one backwards.
 */
void qudaGaugeLoopTracePhased(int precision, double *traces, int **paths, int *lengths, double *weights,
                              int count, int longest, double factor, QudaMILCSiteArg_t *sites, int phased);

/* The last three at once. */
void qudaGaugeMeasurementsPhased(int precision, double plaquettes[3], double loop[2], int axis,
                                 double *traces, int **paths, int *lengths, double *weights, int count,
                                 int longest, double factor, QudaMILCSiteArg_t *sites, int phased);

/* Projects the links onto SU(3), and warns if that moves an element by more than `tolerance`. */
void qudaUnitarizeSU3Phased(int precision, double tolerance, QudaMILCSiteArg_t *sites, int phased);

/* Fixes links without phases to Coulomb gauge if `axes` is 3, or to Landau gauge if it is 4, by
 * overrelaxation with odd sites first. It ends after `most_sweeps`, or once the functional's change in a
 * sweep, or with `by_theta` the gauge condition's violation, is below `tolerance`. QUDA_VERBOSE reports every
 * `report_interval` sweeps, and `reunitarise_interval` is ignored. */
void qudaGaugeFixingOVR(int precision, unsigned axes, int most_sweeps, int report_interval, double boost,
                        double tolerance, unsigned reunitarise_interval, unsigned by_theta,
                        QudaMILCSiteArg_t *sites);

/* Molecular dynamics
 *
 * A momentum H is ten reals: H_01, H_02 and H_12, the imaginary parts of the diagonal, and padding. While the
 * momenta are resident, these functions use the library's copy and leave those of the sites alone. The links
 * in the sites are always current. */

/* Copies the momenta from the sites, and makes them resident. */
void qudaMomLoad(int precision, QudaMILCSiteArg_t *sites);

/* Copies resident momenta back to the sites, where they then live again. */
void qudaMomSave(int precision, QudaMILCSiteArg_t *sites);

/* The sum over the links of all ranks of Tr(H^+ H) / 2 - 4. */
double qudaMomAction(int precision, QudaMILCSiteArg_t *sites);

/* U = exp(step H) U. `pipeline` is ignored. */
void qudaUpdateUPhasedPipeline(int precision, double step, QudaMILCSiteArg_t *sites, int phased,
                               int pipeline);

/* H -= eb3 times the traceless anti-Hermitian part of the weighted loops through the link. The first `count`
 * weights are given: those of plaquettes, rectangles and twisted loops. */
void qudaGaugeForcePhased(int precision, int count, double *weights, double eb3, QudaMILCSiteArg_t *sites,
                          int phased);

typedef struct {
    int reunit_allow_svd, reunit_svd_only; /* these four are ignored */
    double reunit_svd_abs_error, reunit_svd_rel_error;
    double force_filter; /* 0 for none */
} QudaHisqParams_t;

/* Sets the filter of later HISQ forces, which qudaInit() has set to 5e-5. */
void qudaHisqParamsInit(QudaHisqParams_t params);

/* Adds `step` times the force of `count` poles on the links `u` to resident momenta, or else writes it to
 * `force`. psi[i] has a pole's solution on the even sites and D of that on the odd ones, and for the residue
 * a, weights[i] is {2a, -2a / 24}. The last `naik_count` poles have a Naik epsilon e, and pole i of those
 * also has weights[i + naik_count] = {2a e / 8, -2a e / 24}. Both levels must have HISQ's weights, and the
 * smeared links `w` and `v` are not read. */
void qudaHisqForce(int precision, int count, int naik_count, double step, double **weights, void **psi,
                   const double second_level[6], const double first_level[6], const void *w, const void *v,
                   const void *u, void *force);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
