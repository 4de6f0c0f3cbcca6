find_path(ASL_INCLUDE_DIR funcadd.h PATH_SUFFIXES ampl-netlib-solvers asl REQUIRED)

qrcuda_library(nl
  SOURCES calls.cpp expression_reader.cpp function_libraries.cpp header.cpp names.cpp reader.cpp
          scanner.cpp sol.cpp
  LINK qrcuda_system)
target_include_directories(qrcuda_nl SYSTEM PRIVATE "${ASL_INCLUDE_DIR}")
