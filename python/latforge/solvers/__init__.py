"""Linear operators, Krylov solvers, multigrid and eigenvectors. The package exports their public names."""
