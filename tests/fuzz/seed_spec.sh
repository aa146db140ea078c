#!/bin/sh
# seed_spec.sh PROGRAM DIR: a small spec for each kernel, and some with every key, in each encoding.
set -eu
for kernel in $("$1" kernels --json | sed -n 's/^      "name": "\(.*\)",$/\1/p'); do
    printf '{"kernel": "%s", "precision": "double", "nc": 3}\n' "$kernel" >"$2/$kernel"
done
cat >"$2/lists" <<'SPEC'
[{"kernel": "staggered_dslash", "precision": ["single", "half"], "reconstruct": 13, "members": 2,
  "options": {"improved": true, "xpay": true, "dot": false}, "divided": "zt", "parity": "odd"},
 {"kernel": "copy_spinor", "ns": 4, "dims": [[4, 4, 4, 8]], "basis": "ukqcd", "$schema": "spec.schema.json",
  "fields": {"out": {"precision": "quarter", "order": "space-color-spin", "site_order": "lexicographic"}}}]
SPEC
cat >"$2/links" <<'SPEC'
{"kernel": "copy_links", "options": {"matrices": false}, "fields": {"in": {"reconstruct": "none"},
 "out": {"order": "tifr-padded", "phases": "milc", "boundary_sign": "one-hop", "anisotropy": 2.5}}}
SPEC
cat >"$2/expression" <<'SPEC'
{"kernel": "blas", "expression": "y += a*x; s = cdot(x, y)", "scalars": {"a": "complex"},
 "fields": {"x": {"precision": "half"}}, "options": {"slices": true}, "nc": 24, "order": "float4"}
SPEC
cat >"$2/reference" <<'SPEC'
[{"kernel": "blas", "kind": ["links", "algebra"], "expression": "y += a*x; s = norm2(y)"},
 {"kernel": "mine", "header": "examples/kernels/scalar.h", "fields": {"v": {"nc": 5}},
  "signature": {"fields": [{"name": "v", "kind": "spinor", "nc": "any"}]},
  "reference": [{"header": "examples/kernels/meson.h"}, {"kernel": "laplace", "options": {"spatial": true}}, "mine"]}]
SPEC
cat >"$2/typed" <<'SPEC'
{"Kernel": "Wilson-Dslash", "Colours": "3", "NS": 4.0, "prec": "FP32", "recon": "12",
 "Options": {"Clover": "TRUE", "twist": true, "inverse": [true, false]}, "Fields": {"\u004fut": {}}}
SPEC
printf '{"kernel": "noise", // a comment\r\n "nc": [1, 2,], "nc": 3}' >"$2/faulty"
iconv -f UTF-8 -t UTF-16 "$2/typed" >"$2/utf-16"
iconv -f UTF-8 -t UTF-32 "$2/noise" >"$2/utf-32"
printf '\357\273\277' | cat - "$2/noise" >"$2/utf-8"
