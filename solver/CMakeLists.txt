qrcuda_library(solver
  SOURCES bracketing.cpp convergence.cpp diagnosis/failures.cpp diagnosis/structure.cpp
          diagnosis/wording.cpp levels.cpp newton.cpp options.cpp placement.cpp report.cpp
          scalar_newton.cpp single_equations.cpp solver.cpp verification.cpp workspace.cpp
  LINK qrcuda_kernels)
