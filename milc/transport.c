/* The operators of sources and sinks. Time is periodic to the library, as MILC's links have their own sign.
 */
#include "milc/arrays.h"

#include <math.h>

void qudaFreeTwoLink(void)
{
    lf_field_destroy(milc.transport.field);
    milc.transport.field = NULL;
}

/* The links that the array holds now, less `phases`. They stay on the device for the next call. */
static const lf_field *links_of(const void *array, lf_phases phases)
{
    const milc_digest links = milc_hash_links(array, NULL);
    if (milc.transport.field && links == milc.transport.links && phases == milc.transport.phases)
        return milc.transport.field;
    qudaFreeTwoLink();
    const lf_field_params params = {.size = sizeof params, .kind = LF_LINKS};
    milc_check(lf_field_clone(milc_wrap_links(array, phases, LF_NO_SIGN), &params, &milc.transport.field));
    milc.transport.links = links;
    milc.transport.phases = phases;
    return milc.transport.field;
}

static lf_field *load(const void *array)
{
    return milc_load_vector(milc_new_vectors(LF_BOTH, 1), array, LF_BOTH);
}

void qudaShift(int precision, int inner_precision, const void *links, void *source, void *result, int axis,
               int way, int reload)
{
    (void)inner_precision, (void)reload;
    static const lf_shift_way ways[] = {LF_FORWARD, LF_BACKWARD, LF_BOTH_WAYS};
    milc_enter(__func__, precision);
    if (axis < 0 || axis > 3 || way < 1 || way > 3)
        milc_fail("the axis is %d and the way %d; allowed: 0 to 3, and 1 to 3", axis, way);
    lf_field *out = milc_new_vectors(LF_BOTH, 1);
    milc_check(lf_spinor_shift(out, links_of(links, LF_NO_PHASES), axis, ways[way - 1], true, load(source)));
    milc_save_vector(result, out, LF_BOTH);
    milc_leave();
}

/* The library's operator has the sign + at the origin. MILC's takes the sign of the spin at the far end of
 * the shifts, and its order of those that do not commute gives a minus to all but a few sets of axes. */
static double sign_at_origin(int spin, int taste)
{
    enum { X = 1, Y = 2, Z = 4 };
    const unsigned axes = (unsigned)(spin ^ taste), hops = (unsigned)__builtin_popcount(axes);
    const bool is_reversed = hops > 1 && axes != (X | Y) && axes != (Y | Z);
    const bool is_odd = __builtin_parity((unsigned)spin & (hops % 2 ? ~axes : axes));
    return is_reversed != is_odd ? -1 : 1;
}

void qudaSpinTaste(int precision, int inner_precision, const void *links, void *source, void *result,
                   int spin, int taste, int reload)
{
    (void)inner_precision, (void)reload;
    milc_enter(__func__, precision);
    const lf_field *u = spin == taste ? NULL : links_of(links, LF_MILC_PHASES);
    lf_field *out = milc_new_vectors(LF_BOTH, 1);
    milc_check(lf_spinor_spin_taste(out, u, spin, taste, false, true, load(source)));
    milc_check(lf_blas_scale(sign_at_origin(spin, taste), out));
    milc_save_vector(result, out, LF_BOTH);
    milc_leave();
}

/* Launches the kernel itself, since no Wuppertal alpha gives a weight k of 1/6 or more, which MILC allows. */
static lf_field *smear(const void *vector, const lf_field *links, double k, int steps)
{
    lf_field *ends[] = {load(vector), milc_new_vectors(LF_BOTH, 1)};
    for (int step = 0; step < steps; step++) {
        const lf_arg args[] = {lf_arg_field("out", ends[1 - step % 2]),
                               lf_arg_field("in", ends[step % 2]),
                               lf_arg_field("links", links),
                               lf_arg_real("a", 1 - 6 * k),
                               lf_arg_real("k", k),
                               lf_arg_end()};
        milc_check(lf_kernel_run("two_link_laplace", NULL, LF_BOTH, args));
    }
    return ends[steps % 2];
}

void qudaTwoLinkGaussianSmear(int precision, int inner_precision, void *links, void *vector,
                              QudaTwoLinkQuarkSmearArgs_t args)
{
    (void)inner_precision;
    milc_enter(__func__, precision);
    if (args.laplaceDim != 3 || args.n_steps < 0 || !isfinite(args.width))
        milc_fail(
            "laplaceDim is %d, n_steps %d and the width %g; allowed: 3, no negative steps, and a finite "
            "width",
            args.laplaceDim, args.n_steps, args.width);
    const double k = args.width * args.width / (16 * fmax(args.n_steps, 1));
    lf_field *smeared = smear(vector, links_of(links, LF_NO_PHASES), k, args.n_steps);
    if (args.t0 >= 0) {
        lf_field *other_slices = load(vector);
        milc_check(lf_spinor_zero_slices(other_slices, args.t0, args.t0));
        milc_check(lf_spinor_dilute(smeared, args.t0, -1, -1, smeared));
        milc_check(lf_blas_axpy(1, other_slices, smeared));
    }
    milc_save_vector(vector, smeared, LF_BOTH);
    if (args.delete_2link)
        qudaFreeTwoLink();
    milc_leave();
}
