add_executable(qrcuda
  ampl.cpp bench.cpp bench_comm.cpp emit.cpp follow.cpp listings.cpp main.cpp run.cpp
  solve.cpp studies.cpp sweep.cpp terminal.cpp units.cpp)
target_link_libraries(qrcuda PRIVATE qrcuda_study_host qrcuda_codegen CLI11::CLI11)
add_dependencies(qrcuda qrcuda_loadables)
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)  # A sanitizer has its own operator new.
  target_sources(qrcuda PRIVATE allocation.cpp)
  set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
