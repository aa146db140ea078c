#!/bin/sh
# seed_options.sh PROGRAM DIR: a value of each type of option.
set -eu
count=0
for value in Twisted-Mass landau 12 1.5e-3 0.01,0.05,1 18446744073709551615 8x8x8x16 '1, 0, 3, 5' point:1,2,3,4 \
    corner-wall:7 z4:3,12 momentum:1,-1,0,2 sequential:4,15,0,0,1:prop hyp:2,0.6,0.3 0.5,20 "it's a file"; do
    count=$((count + 1))
    printf '%s' "$value" >"$2/$count"
done
