#!/bin/sh
# seed_signature.sh PROGRAM DIR: the signatures of the built-in kernels.
set -eu
cp templates/kernels/*/*.json "$2"
