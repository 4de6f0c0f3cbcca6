add_executable(qrcuda
  allocation.cpp ampl.cpp bench.cpp bench_comm.cpp emit.cpp listings.cpp main.cpp run.cpp
  solve.cpp sweep.cpp terminal.cpp units.cpp)
target_link_libraries(qrcuda PRIVATE qrcuda_sweep qrcuda_codegen CLI11::CLI11)
add_dependencies(qrcuda qrcuda_loadables)
set_source_files_properties(allocation.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
