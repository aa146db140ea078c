#!/bin/sh
# fuzz.sh PROGRAM BUILD SECONDS NAME...: runs the libFuzzer targets in BUILD one after another. What each has
# learnt stays in BUILD/corpus/NAME for the next run, and an input that fails is left in BUILD/found.
set -eu
program=$1
build=$2
seconds=$3
shift 3
export OMP_NUM_THREADS=1 LATFORGE_TUNE=0 CUDA_VISIBLE_DEVICES=''
export ASAN_OPTIONS="allocator_may_return_null=1:${ASAN_OPTIONS:-}"
for name; do
    seeds=$build/seeds/$name
    rm -rf "$seeds"
    mkdir -p "$seeds" "$build/corpus/$name" "$build/found"
    "tests/fuzz/seed_$name.sh" "$program" "$seeds"
    echo "Fuzzing $name for $seconds s"
    "$build/tests/fuzz/fuzz_$name" -max_total_time="$seconds" -timeout=60 -print_final_stats=1 \
        -artifact_prefix="$build/found/$name-" "$build/corpus/$name" "$seeds"
done
