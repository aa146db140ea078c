#!/bin/sh
# venv.sh FOLDER PACKAGE...: makes a virtual environment there, and installs from PyPI what it lacks, in the
# versions of python/constraints.txt.
set -eu
venv=$1
shift
python=${PYTHON:-python3}
# Borrowing the system's pip saves the seconds that a copy of its own would take.
[ -x "$venv/bin/python" ] || "$python" -m venv --without-pip "$venv"
missing=
for package; do
    cmp -s python/constraints.txt "$venv/$package.installed" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing with pip, in $venv:$missing"
if "$python" -m pip --help 2>/dev/null | grep -q -e '--python '; then
    set -- "$python" -m pip --python "$venv/bin/python"
else
    "$venv/bin/python" -m ensurepip >/dev/null
    set -- "$venv/bin/python" -m pip
fi
# shellcheck disable=SC2086 # one word for each package
"$@" install --quiet --no-compile --disable-pip-version-check --retries 2 -c python/constraints.txt $missing
for package in $missing; do
    cp python/constraints.txt "$venv/$package.installed"
done
