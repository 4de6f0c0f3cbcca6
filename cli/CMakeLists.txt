add_executable(qrcuda
  ampl.cpp emit.cpp listings.cpp main.cpp solve.cpp summary.cpp terminal.cpp)
target_link_libraries(qrcuda PRIVATE qrcuda_session CLI11::CLI11)
qrcuda_uses_modules(qrcuda)
