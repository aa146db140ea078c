/* What a field remembers of the file that it was read from, or the job that made it, so that writing it back
 * loses nothing. */
#ifndef LF_CORE_ORIGIN_H
#define LF_CORE_ORIGIN_H

#include "generator/base/text.h"

#include <latforge/io.h>

/* The source spin and colour that a file gives for one solution of a propagator. */
typedef struct {
    int spin, colour;
    int propagator; /* counts the earlier solutions with the same spin and colour, as of other masses */
    int member;     /* its place in the set of solutions */
} lf_solution_label;

/* A field shares it with its copies. It does not change once the file has been read. */
typedef struct {
    int users;
    lf_file_format format;
    lf_precision precision;
    int rows;                  /* stored of each link */
    bool is_generated;         /* by lf_links_generate(), so there was no file */
    lf_text metadata;          /* see qcd/io/formats/metadata.h */
    lf_text description;       /* of a propagator, as XML */
    lf_solution_label *labels; /* one for each solution, in the file's order; NULL if the file has none */
} lf_origin;

/* Counts one more user of the origin, which may be NULL, and returns it. */
lf_origin *lf_origin_share(lf_origin *origin);
/* Counts one fewer, and frees it after the last. NULL is allowed. */
void lf_origin_release(lf_origin *origin);

#endif
