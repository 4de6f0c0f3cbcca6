# Hosts use this without the solver.
qrcuda_library(statistics
  SOURCES distribution.cpp sampler.cpp sketch.cpp summariser.cpp
  LINK qrcuda_report Boost::headers)
# Boost's special functions take long to compile.
set_property(SOURCE distribution.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
