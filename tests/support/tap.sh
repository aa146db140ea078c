# shellcheck shell=sh
# What the tests in shell share. Each is a function, run in a subshell that stops at its first failure.

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
failures=0
SKIPPED=77
# A make that these tests run is no part of the one that runs them.
export MAKEFLAGS=--no-print-directory

run_tests() {
    for name; do
        (set -ex && "$name") >"$scratch/log" 2>&1
        case $? in
        0) echo "ok - $name" ;;
        "$SKIPPED") echo "ok # SKIP $name" ;;
        *)
            tail -n 40 "$scratch/log" | sed 's/^/# /'
            echo "not ok - $name"
            failures=$((failures + 1))
            ;;
        esac
    done
    [ "$failures" = 0 ]
}

# Skips the test without these programs. CI installs them all, so there it fails.
need() {
    for program; do
        command -v "$program" || if [ -n "${CI:-}" ]; then exit 1; else exit "$SKIPPED"; fi
    done
}

# fails_with TEXT COMMAND...
fails_with() {
    text=$1
    shift
    if "$@" 2>"$scratch/error"; then return 1; fi
    grep -F -e "$text" "$scratch/error"
}

# Writes a gauge file, and the correlator that PROGRAM finds for it as the examples of the main job print it.
prepare_main_job() {
    "$1" generate "$scratch/gauge" --dims 4,2,2,6 --beta 6 --sweeps 2
    "$1" gaugefix "$scratch/gauge" --gauge coulomb -o "$scratch/fixed" --file-precision double
    "$1" solve "$scratch/fixed" --action hisq --mass 0.1 --source corner-wall:0 >"$scratch/solved"
    grep -E '^ +[0-9]+  ' "$scratch/solved" >"$scratch/correlator"
}

# expect_main_job COMMAND...: run on that file, it prints that correlator.
expect_main_job() {
    "$@" "$scratch/gauge" >"$scratch/printed"
    paste "$scratch/printed" "$scratch/correlator" |
        awk '$1 == $3 && $4 > 0 && ($2 / $4 - 1) ^ 2 < 1e-12 { good++ } END { exit !(good == 6 && NR == 6) }'
}
