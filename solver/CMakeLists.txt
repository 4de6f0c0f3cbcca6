# Hosts use this without the rest.
qrcuda_library(report SOURCES diagnosis/wording.cpp report.cpp verification.cpp LINK qrcuda_system)

qrcuda_library(solver
  SOURCES analysis.cpp bracketing.cpp convergence.cpp job.cpp levels.cpp newton.cpp options.cpp
          placement.cpp redundancy.cpp scalar_newton.cpp single_equations.cpp solver.cpp verdict.cpp
          workspace.cpp
          continuation/again.cpp continuation/corrector.cpp continuation/downstream.cpp
          continuation/follower.cpp continuation/line.cpp
          diagnosis/failures.cpp diagnosis/numerics.cpp diagnosis/picture.cpp
          diagnosis/slopes.cpp diagnosis/structure.cpp
          measure/benchmarks.cpp measure/passes.cpp
          parametric/anchor.cpp parametric/atlas.cpp parametric/cells.cpp parametric/chunks.cpp
          parametric/engine_pool.cpp parametric/flocks.cpp parametric/kinks.cpp
          parametric/launch.cpp parametric/launch_results.cpp parametric/own_paths.cpp
          parametric/rounds.cpp parametric/steps.cpp parametric/study.cpp parametric/sweeper.cpp
          parametric/tracing.cpp
          rescue/backtracking.cpp rescue/block.cpp rescue/chain.cpp rescue/deflation.cpp
          rescue/homotopy.cpp rescue/levenberg_marquardt.cpp rescue/partition.cpp rescue/parts.cpp
          rescue/pseudo_transient.cpp rescue/rescuer.cpp rescue/sources.cpp rescue/starts.cpp
          rescue/strategy.cpp rescue/tearing.cpp rescue/units.cpp
          roots/notes.cpp roots/trivial.cpp
  LINK qrcuda_kernels qrcuda_report nlohmann_json::nlohmann_json)
