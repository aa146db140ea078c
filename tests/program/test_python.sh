#!/bin/sh
# test_python.sh BUILD: runs python/tests on the package in BUILD, and reports each as the other tests do.
build=$(realpath "$1")
if [ ! -f "$build/python/latforge/_abi.py" ]; then
    echo "ok # SKIP every test of the Python package, which could not be built"
    [ -z "${CI:-}" ]
    exit
fi
output=$(PYTHONPATH="$build/python" PYTHONPYCACHEPREFIX="$build/pycache" LATFORGE_PROGRAM="$build/bin/latforge" \
    "$build/venv/bin/python" -m pytest -q --tb=short -rpfEs --no-fold-skipped --color=no 2>&1)
status=$?
echo "$output" | sed -E -e 's/^PASSED /ok - /; t' -e 's/^(FAILED|ERROR) /not ok - /; t' -e 's/^SKIPPED /ok # SKIP /; t' \
    -e 's/^/# /'
exit $status
