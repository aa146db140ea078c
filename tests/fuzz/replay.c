/* Drives a fuzz target without libFuzzer: replay_NAME SECONDS RECORD SEED...
 * It runs each seed, then mutations of them in a fixed order, for that much CPU time. An input that crashes
 * is left in the file RECORD. */
#include "cli/check/plain.h"
#include "generator/base/text.h"
#include "tests/fuzz/target.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SEED_BYTES = 1 << 24, LONGEST_PIECE = 24 };

static uint64_t state = 1;

static size_t below(size_t limit)
{
    return limit ? random_bits(&state) % limit : 0;
}

/* Half of the time near the start, where headers are. */
static size_t place_in(const lf_text *text)
{
    return below(below(2) && text->length > 1024 ? 1024 : text->length);
}

static size_t piece_at(const lf_text *text, size_t at)
{
    return below(1 + (text->length - at < LONGEST_PIECE ? text->length - at : LONGEST_PIECE));
}

/* Puts a byte, or a piece of the donor, in the place of a piece, a byte, nothing, or all the rest. */
static void mutate(lf_text *input, const lf_text *donor)
{
    static const char extremes[] = "\0\1\x7f\x80\xff"
                                   "019-";
    const size_t at = place_in(input), from = place_in(donor), rest = input->length - at, way = below(8);
    const char bytes[] = {(char)(lf_text_string(input)[at] ^ 1 << below(8)),
                          extremes[below(sizeof extremes - 1)], lf_text_string(donor)[from]};
    const size_t dropped = way < 3 ? rest > 0 : way < 5 ? 0 : way < 7 ? piece_at(input, at) : rest;
    lf_text made = {0};
    lf_text_append(&made, lf_text_string(input), at);
    if (way < 4)
        lf_text_append(&made, &bytes[way < 3 ? way : 2], 1);
    else if (way < 6)
        lf_text_append(&made, lf_text_string(donor) + from, piece_at(donor, from));
    lf_text_append(&made, lf_text_string(input) + at + dropped, rest - dropped);
    lf_text_free(input);
    *input = made;
}

/* The target gets memory of the exact size, so that a sanitizer sees a read past its end. */
static bool try_input(const lf_text *input, FILE *record)
{
    uint8_t *exact = malloc(input->length + !input->length);
    rewind(record);
    const bool is_ready = exact && fwrite(lf_text_string(input), 1, input->length, record) == input->length &&
                          !fflush(record) && !ftruncate(fileno(record), (off_t)input->length);
    if (is_ready)
        LLVMFuzzerTestOneInput(memcpy(exact, lf_text_string(input), input->length), input->length);
    free(exact);
    return is_ready;
}

static bool run_all(const lf_text *seeds, size_t count, double seconds, FILE *record)
{
    bool good = true;
    for (size_t i = 0; good && i < count; i++)
        good = try_input(&seeds[i], record);
    long mutations = 0;
    for (const clock_t start = clock(); good && (double)(clock() - start) < seconds * CLOCKS_PER_SEC;
         mutations++) {
        const lf_text *seed = &seeds[below(count)];
        lf_text input = {0};
        lf_text_append(&input, lf_text_string(seed), seed->length);
        for (size_t edits = 1 + below(3); edits > 0; edits--)
            mutate(&input, &seeds[below(count)]);
        good = try_input(&input, record);
        lf_text_free(&input);
    }
    printf("%zu seeds and %ld mutations\n", count, mutations);
    return good;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fprintf(stderr, "usage: %s SECONDS RECORD SEED...\n", argv[0]);
        return 2;
    }
    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    const char *path = argv[2];
    const size_t count = (size_t)argc - 3;
    lf_text *seeds = calloc(count, sizeof *seeds);
    FILE *record = fopen(path, "wbe");
    bool good = seeds && record;
    for (size_t i = 0; good && i < count; i++)
        good = lf_text_load(&seeds[i], argv[3 + i], MAX_SEED_BYTES);
    good = good && run_all(seeds, count, strtod(argv[1], NULL), record);
    if (!good)
        perror(argv[0]);
    for (size_t i = 0; seeds && i < count; i++)
        lf_text_free(&seeds[i]);
    free(seeds);
    if (record) {
        fclose(record);
        remove(path);
    }
    return !good;
}
