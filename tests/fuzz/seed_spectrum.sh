#!/bin/sh
# seed_spectrum.sh PROGRAM DIR: the examples, and jobs with the keys that they lack.
set -eu
cp examples/hadrons.json examples/clover_masses.json "$2"
cat >"$2/staggered" <<'END'
{"action": "hisq", "mass": 0.1, "source": "z4:2,77", "smear_links": "hyp:1,0.75,0.6,0.3",
 "quarks": {"a": {"spin_taste": [15, 14], "theta": [0, 0.5, 0], "deflate": 8, "residual_only": true},
            "b": {"source": "sequential:3,1,0,-1,0:a", "save": "{file}.b", "time_bc": null}},
 "correlators": [{"quarks": ["a", "b"], "channels": ["spin_taste_15_14", "rhox0", "nucleon"],
                  "momenta": [[0, 0, 0], [1, "-2", 3]], "sink": {"wuppertal": "0.5,4", "wuppertal_links": "stout:2,0.1"}}]}
END
cat >"$2/wilson" <<'END'
{"quarks": {"u": {"action": "Twisted_Mass", "kappa": "0.12", "mu": 0.01, "source": "momentum:1,0,0,0",
                  "solver": "multigrid", "blocks": [[4, 4, 4, 4], [2, 2, 2, 2]], "vectors": [24, 32]}},
 "correlators": {"quarks": "u", "channels": "meson_i_j", "momenta": [0, 0, 1]}}
END
