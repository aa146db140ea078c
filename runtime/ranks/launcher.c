#include "runtime/ranks/launcher.h"

#include <stdlib.h>
#include <string.h>

/* -1 unless the variable holds a count or a rank. */
static int number_in(const char *variable)
{
    const char *value = getenv(variable);
    char *end = NULL;
    const long number = value ? strtol(value, &end, 10) : -1;
    return end != value && number >= 0 && number < 1L << 30 ? (int)number : -1;
}

static bool starts_with(const char *variable, const char *start)
{
    const char *value = getenv(variable);
    return value && strncmp(value, start, strlen(start)) == 0;
}

static lf_launcher of_size(int ranks)
{
    return (lf_launcher){ranks > 1, ranks > 1 ? ranks : 1};
}

/* Some launchers give no size, so rank 0 must ask MPI whether it is alone. */
static lf_launcher of_rank(int rank, int ranks_of_node)
{
    return (lf_launcher){true, ranks_of_node > rank ? ranks_of_node : rank + 1};
}

/* A launcher passes on the variables of one that it runs under, usually Slurm, so the inner ones come first.
 */
lf_launcher lf_launcher_find(void)
{
    if (number_in("OMPI_COMM_WORLD_SIZE") > 0)
        return of_size(number_in("OMPI_COMM_WORLD_SIZE"));
    /* MPICH's Hydra with -pmi-port; then without it, and Slurm's pmi2. */
    if (number_in("PMI_ID") >= 0)
        return of_rank(number_in("PMI_ID"), number_in("MPI_LOCALNRANKS"));
    if (number_in("PMI_SIZE") > 0)
        return of_size(number_in("PMI_SIZE"));
    if (number_in("PALS_RANKID") >= 0)
        return of_rank(number_in("PALS_RANKID"), number_in("PALS_LOCAL_SIZE"));
    /* A process that starts Open MPI 4 with no launcher sets PMIX_RANK itself, and its children inherit it.
     */
    const int pmix_rank = starts_with("OMPI_MCA_ess", "singleton") ? -1 : number_in("PMIX_RANK");
    const int rank = pmix_rank >= 0 ? pmix_rank : number_in("PMI_RANK");
    const int tasks = number_in("SLURM_STEP_NUM_TASKS");
    /* One task of srun leaves MPI alone, since an MPI that was built without Slurm would abort. */
    const bool has_other_server =
        pmix_rank >= 0 && getenv("PMIX_NAMESPACE") && !starts_with("PMIX_NAMESPACE", "slurm.pmix.");
    return rank < 0 || (tasks > rank && !has_other_server) ? of_size(tasks) : of_rank(rank, 1);
}
