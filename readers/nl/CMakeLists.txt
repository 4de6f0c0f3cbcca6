find_path(ASL_INCLUDE_DIR funcadd.h PATH_SUFFIXES ampl-netlib-solvers asl REQUIRED)

qrcuda_library(nl
  SOURCES constraints.cpp expression_reader.cpp function_libraries.cpp header.cpp imports.cpp
          names.cpp piecewise.cpp reader.cpp scanner.cpp sol.cpp
  LINK qrcuda_system)
# That header defines macros with everyday names.
set_source_files_properties(function_libraries.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(qrcuda_nl SYSTEM PRIVATE "${ASL_INCLUDE_DIR}")
