/* What a fuzz target gives libFuzzer, or replay.c in its place. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Optional. */
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

#endif
