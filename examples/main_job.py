"""Reads a gauge file, fixes Coulomb gauge, and prints the pion correlator of HISQ quarks from a wall."""

import sys

import latforge

links = latforge.gaugefix(latforge.read_gauge(sys.argv[1]), gauge="coulomb").links
for t, value in enumerate(latforge.solve(links, action="hisq", mass=0.1, source="corner-wall:0").correlator):
    print(t, f"{value:.6e}")
