add_executable(qrcuda
  ampl.cpp bench.cpp emit.cpp ipopt_options.cpp listings.cpp main.cpp run.cpp solve.cpp summary.cpp
  terminal.cpp)
target_link_libraries(qrcuda PRIVATE qrcuda_session qrcuda_codegen CLI11::CLI11)
add_dependencies(qrcuda qrcuda_loadables)
