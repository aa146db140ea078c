/* Running programs. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

char *built(const char *name)
{
    char *self = scratch(PATH_MAX, 1);
    expect_true(readlink("/proc/self/exe", self, PATH_MAX - 1) > 0);
    return text("%.*s/../%s", (int)(strrchr(self, '/') - self), self, name);
}

outcome run_words(const char *const *words)
{
    const char *out = temporary("stdout"), *err = temporary("stderr");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    pid_t child;
    int ending = 0;
    const int failure = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    expect(!failure && waitpid(child, &ending, 0) == child, "cannot run %s", words[0]);
    expect(WIFEXITED(ending), "the program died of signal %d: %s", WTERMSIG(ending), read_file(err, NULL));
    return (outcome){WEXITSTATUS(ending), read_file(out, NULL), read_file(err, NULL)};
}

void need_mpi(void)
{
    const char *wanted = getenv("MPI");
    if (access(built("tests/test_mpi"), X_OK) != 0 || (wanted && strcmp(wanted, "0") == 0))
        skip();
}

/* ASan must be the first library that is loaded. */
const char *dozing(void)
{
    return text("LD_PRELOAD=%s",
                SANITIZED || test_backend() != LF_BACKEND_HOST ? "" : built("tests/doze.so"));
}

void check_exit(outcome result, int exit_status, const char *part, const char *file, int line)
{
    if (result.exit_status != exit_status || !strstr(exit_status ? result.err : result.out, part))
        stop_test(file, line, "expected exit %d and \"%s\", got %d:\n%s%s", exit_status, part,
                  result.exit_status, result.out, result.err);
}

json_t *json_of(outcome result, int exit_status)
{
    expect_exit(result, exit_status, "");
    json_t *object = json_loads(result.out, 0, NULL);
    expect(json_is_object(object), "stdout is not one JSON object: %s", result.out);
    return keep_json(object);
}

const lf_write_params as_milc = {.size = sizeof as_milc, .format = LF_FORMAT_MILC};

const char *gauge_file(double roughness)
{
    expect_ok(lf_gauge_write(fill_gauge(link_field(lattice_of(4, 6, 2, 8), .nc = 3), roughness, 1),
                             temporary("gauge"), &as_milc));
    return temporary("gauge");
}

const char *two_hops(void)
{
    return write_text("hops.json",
                      "{\"kernel\": \"staggered_dslash\", \"options\": {\"dagger\": [false, true]}}");
}

json_t *result_of(const json_t *output, size_t index)
{
    json_t *result = json_array_get(json_object_get(output, "results"), index);
    expect_true(result);
    return result;
}
