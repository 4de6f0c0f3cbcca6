qrcuda_library(codegen
  SOURCES cuda_source.cpp derivative.cpp inverse.cpp program.cpp program_builder.cpp
          register_pressure.cpp stages.cpp tape.cpp
  LINK qrcuda_system)
qrcuda_embed(qrcuda_codegen device_layout.hpp)
qrcuda_embed(qrcuda_codegen device_lane.cuh)
qrcuda_embed(qrcuda_codegen device_operators.cuh)
qrcuda_embed(qrcuda_codegen ../core/system/interpolation.hpp)
