# Hosts use this without the rest.
qrcuda_library(report SOURCES diagnosis/wording.cpp report.cpp verification.cpp LINK qrcuda_system)

qrcuda_library(solver
  SOURCES analysis.cpp bracketing.cpp convergence.cpp job.cpp levels.cpp newton.cpp options.cpp
          placement.cpp redundancy.cpp root_notes.cpp
          scalar_newton.cpp single_equations.cpp solver.cpp verdict.cpp
          workspace.cpp
          continuation/corrector.cpp continuation/follower.cpp
          measure/benchmarks.cpp measure/passes.cpp
          diagnosis/failures.cpp diagnosis/numerics.cpp diagnosis/picture.cpp
          diagnosis/slopes.cpp diagnosis/structure.cpp
          rescue/backtracking.cpp rescue/block.cpp rescue/chain.cpp rescue/deflation.cpp rescue/homotopy.cpp
          rescue/levenberg_marquardt.cpp
          rescue/rescuer.cpp rescue/partition.cpp rescue/parts.cpp rescue/sources.cpp rescue/units.cpp rescue/starts.cpp rescue/strategy.cpp rescue/tearing.cpp
          rescue/pseudo_transient.cpp rescue/trivial.cpp
          parametric/engine_pool.cpp parametric/predictor_corrector.cpp parametric/kinks.cpp parametric/lockstep.cpp parametric/downstream.cpp
          parametric/starts.cpp parametric/study.cpp parametric/sweeper.cpp
  LINK qrcuda_kernels qrcuda_report nlohmann_json::nlohmann_json)
