#!/bin/sh
# seed_expression.sh PROGRAM DIR: the expressions of kernelspecs/, and some with complex scalars.
set -eu
count=0
{
    grep -ho '"[^"]* [-+*/]\{0,1\}= [^"]*"' "$(dirname "$0")"/../../kernelspecs/*.json | tr -d '"' | sort -u
    echo 'y = conj(Z)*conj(y) - x/(Z + 1.5e-3i); x *= -Z/2; d = CDOT(x, y);'
    echo 'x = ((((-(-(y))))))*(a - (b*(c + .5)))'
} | while IFS= read -r expression; do
    count=$((count + 1))
    printf '%s' "$expression" >"$2/$count"
done
