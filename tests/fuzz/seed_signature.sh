#!/bin/sh
# seed_signature.sh PROGRAM DIR: the signatures of the built-in kernels, and one with the keys that they lack.
set -eu
cp templates/kernels/*/*.json "$2"
cat >"$2/measurement" <<'SIGNATURE'
{"ns": 4, "per_slice": true, "options": {"more": "x"},
 "fields": [{"name": "s1", "kind": "propagator"}, {"name": "h", "kind": "algebra", "access": "update"},
  {"name": "v", "kind": "spinor", "nc": "any", "ns": 1}, {"name": "w", "kind": "real", "when": "more"},
  {"name": "u", "kind": "links", "nc": "nc - 1", "transforms": "neutral"}],
 "scalars": [{"name": "n", "range": [1, 9]}, {"name": "p", "complex": true, "per_slice": true, "shape": ["n", "nc"]}],
 "results": [{"name": "c", "maximum": true, "shape": [16, "n"]}],
 "properties": ["gauge covariant", {"is": "linear", "from": ["s1", "w"], "to": "c"}, {"is": "Hermitian", "to": "h"}]}
SIGNATURE
