/* latforge: lattice-QCD kernels, generated and compiled on demand. This header includes all but
 * <latforge/mpi.h>.
 *
 * Extents and positions are always x, y, z, t. Parameters and reports start with `size`, which the caller
 * sets to their sizeof, and a member left zero takes its default. docs/library.md has the other rules. */
#ifndef LATFORGE_H
#define LATFORGE_H

/* Of these headers; lf_version() gives that of the library. Packages take theirs from this line. */
#define LF_VERSION "0.1.0"

#include <latforge/blas.h>
#include <latforge/cache.h>
#include <latforge/clover.h>
#include <latforge/context.h>
#include <latforge/covariant.h>
#include <latforge/eigen.h>
#include <latforge/field.h>
#include <latforge/flow.h>
#include <latforge/gaugefix.h>
#include <latforge/generate.h>
#include <latforge/ghosts.h>
#include <latforge/hmc.h>
#include <latforge/io.h>
#include <latforge/job.h>
#include <latforge/kernel.h>
#include <latforge/lattice.h>
#include <latforge/links.h>
#include <latforge/mobius.h>
#include <latforge/multigrid.h>
#include <latforge/options.h>
#include <latforge/profile.h>
#include <latforge/propagator.h>
#include <latforge/quark.h>
#include <latforge/sea.h>
#include <latforge/solver.h>
#include <latforge/spec.h>
#include <latforge/spinor.h>
#include <latforge/staggered.h>
#include <latforge/statistics.h>
#include <latforge/status.h>
#include <latforge/stream.h>
#include <latforge/wilson.h>

#endif
