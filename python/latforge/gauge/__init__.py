"""Making, measuring, fixing and smoothing links. The package exports their public names."""
