qrcuda_library(dense SOURCES dense.cpp LINK qrcuda_support)

qrcuda_module(optimisers
  SOURCES libraries/decompositions.cpp libraries/optimisers.cpp
  LINK qrcuda_dense optimisers)
# Eigen takes long to compile, and its matrices here are small.
set_source_files_properties(libraries/decompositions.cpp PROPERTIES
  COMPILE_OPTIONS "-O1;-fno-sanitize=all" COMPILE_DEFINITIONS EIGEN_DONT_PARALLELIZE
  SKIP_UNITY_BUILD_INCLUSION ON)

qrcuda_library(studies
  SOURCES quadratic_program.cpp design/bordered.cpp design/first_root.cpp design/local_model.cpp
          design/optimize.cpp design/program.cpp design/reduced_space.cpp design/search.cpp
          design/slopes.cpp fit/experiments.cpp fit/fit.cpp fit/regression.cpp
  LINK qrcuda_dense qrcuda_solver)
