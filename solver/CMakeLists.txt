# Hosts use this without the rest.
qrcuda_library(report SOURCES diagnosis/wording.cpp report.cpp verdict/verification.cpp LINK
  qrcuda_system)

qrcuda_library(solver
  SOURCES job.cpp options.cpp solver.cpp blocks/analysis.cpp blocks/levels.cpp blocks/placement.cpp
          blocks/redundancy.cpp blocks/single_equations.cpp continuation/again.cpp
          continuation/corrector.cpp continuation/downstream.cpp continuation/follower.cpp
          continuation/line.cpp diagnosis/failures.cpp diagnosis/numerics.cpp diagnosis/picture.cpp
          diagnosis/slopes.cpp diagnosis/structure.cpp measure/benchmarks.cpp measure/passes.cpp
          newton/bracketing.cpp newton/convergence.cpp newton/newton.cpp newton/scalar_newton.cpp
          newton/workspace.cpp parametric/anchor.cpp parametric/atlas.cpp parametric/cells.cpp
          parametric/chunks.cpp parametric/engine_pool.cpp parametric/flocks.cpp
          parametric/kinks.cpp parametric/launch.cpp parametric/launch_results.cpp
          parametric/own_paths.cpp parametric/rounds.cpp parametric/steps.cpp parametric/study.cpp
          parametric/sweeper.cpp parametric/tracing.cpp rescue/backtracking.cpp
          rescue/blended_rows.cpp rescue/block.cpp rescue/chain.cpp rescue/deflation.cpp
          rescue/homotopy.cpp rescue/interior_point.cpp rescue/levenberg_marquardt.cpp
          rescue/partition.cpp rescue/parts.cpp rescue/pseudo_transient.cpp rescue/rescuer.cpp
          rescue/sources.cpp rescue/starts.cpp rescue/strategy.cpp rescue/tearing.cpp
          rescue/units.cpp roots/notes.cpp roots/trivial.cpp verdict/verdict.cpp
  LINK qrcuda_kernels qrcuda_report nlohmann_json::nlohmann_json)

add_subdirectory(statistics)
add_subdirectory(studies)
