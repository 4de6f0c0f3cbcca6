# Hosts use this without the rest.
qrcuda_library(report SOURCES report.cpp LINK qrcuda_support)

qrcuda_library(solver
  SOURCES analysis.cpp bracketing.cpp convergence.cpp job.cpp levels.cpp newton.cpp options.cpp
          placement.cpp scalar_newton.cpp single_equations.cpp solver.cpp verification.cpp workspace.cpp
          bench/benchmarks.cpp bench/passes.cpp
          diagnosis/failures.cpp diagnosis/numerics.cpp diagnosis/picture.cpp
          diagnosis/structure.cpp diagnosis/wording.cpp
          rescue/block.cpp rescue/chain.cpp rescue/homotopy.cpp rescue/levenberg_marquardt.cpp
          rescue/newton_variants.cpp rescue/rescuer.cpp rescue/starts.cpp rescue/tearing.cpp
          sweep/fleet.cpp sweep/flight.cpp sweep/linearized.cpp sweep/lockstep.cpp sweep/reach.cpp
          sweep/starts.cpp sweep/study.cpp sweep/sweeper.cpp
  LINK qrcuda_kernels qrcuda_report nlohmann_json::nlohmann_json)
