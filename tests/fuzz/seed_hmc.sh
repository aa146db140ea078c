#!/bin/sh
# seed_hmc.sh PROGRAM DIR: the examples, and jobs with the keys that they lack.
set -eu
cp examples/quenched_su2.json examples/clover_su2.json "$2"
cat >"$2/loops" <<'END'
{"start": "my.milc", "save": "cfg", "save_every": 5, "format": "ILDG", "seed": "18446744073709551615", "quarks": null,
 "integrator": "fourth_order", "ignore_checksum": true, "condensate": 2,
 "gauge": {"action": "one-loop-hisq", "beta": "6.0", "u0": 0.86, "flavors": 4, "rectangle": -0.01, "twisted": 1e-3,
           "loops": {"xxyyXXYY": 0.01, "tttt": -1}, "integrator": "leapfrog", "steps": 30}}
END
