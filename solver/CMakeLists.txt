qrcuda_library(solver
  SOURCES bracketing.cpp convergence.cpp levels.cpp newton.cpp options.cpp placement.cpp report.cpp
          scalar_newton.cpp single_equations.cpp solver.cpp verification.cpp workspace.cpp
          diagnosis/failures.cpp diagnosis/numerics.cpp diagnosis/picture.cpp
          diagnosis/structure.cpp diagnosis/wording.cpp
          rescue/block.cpp rescue/chain.cpp rescue/homotopy.cpp rescue/levenberg_marquardt.cpp
          rescue/newton_variants.cpp rescue/rescuer.cpp rescue/starts.cpp rescue/tearing.cpp
  LINK qrcuda_kernels)
