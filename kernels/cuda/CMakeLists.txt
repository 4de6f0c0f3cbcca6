# Needs NVRTC but no driver, so tests can use it anywhere.
qrcuda_library(nvrtc SOURCES compile/compiler.cpp compile/form_groups.cpp compile/form_plan.cpp
  compile/kernel_cache.cpp compile/sources.cpp
  LINK qrcuda_codegen qrcuda_host CUDA::nvrtc)
foreach(file ../step_rules.hpp ../probe_rules.hpp newton/search_layout.hpp newton/search_kernels.cu
             linear/step_layout.hpp linear/step_kernels.cu
             ../scenarios/tile_layout.hpp ../scenarios/tile_algebra.hpp
             ../scenarios/tile_probe.hpp ../scenarios/tile_newton.hpp ../scenarios/tile_phases.hpp
             newton/scenario_kernels.cu evaluate/term_layout.hpp evaluate/term_kernels.cu)
  qrcuda_embed(qrcuda_nvrtc ${file})
endforeach()

qrcuda_library(driver SOURCES driver.cpp LINK qrcuda_support CUDA::cuda_driver)

function(qrcuda_cuda_module name)
  qrcuda_module(${name} ${ARGN})
  target_compile_definitions(qrcuda_${name} PRIVATE QRCUDA_HAS_CUDSS=$<BOOL:${QRCUDA_HAS_CUDSS}>)
  # The toolkit's stub of the driver is for linking only, and must stay off the run path.
  set_target_properties(qrcuda_${name} PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")
endfunction()

qrcuda_cuda_module(cuda
  SOURCES backend.cpp devices.cpp timings.cpp compile/kernels.cpp evaluate/evaluator.cpp
          evaluate/form_tables.cpp evaluate/host_rows.cpp evaluate/row_launcher.cpp
          evaluate/term_tables.cpp newton/scenario_engine.cpp newton/search.cpp newton/stepper.cpp
  LINK qrcuda_driver qrcuda_nvrtc qrcuda_kernels)

qrcuda_cuda_module(cuda_linear
  SOURCES linear/batched_qr.cpp linear/device_directions.cpp linear/libraries.cpp
          linear/scaled_equations.cpp
  LINK qrcuda_driver qrcuda_linear CUDA::cublas CUDA::cusparse)

if(QRCUDA_HAS_CUDSS)
  qrcuda_cuda_module(cudss SOURCES linear/cudss.cpp LINK qrcuda_driver "${cudss_library}")
  target_include_directories(qrcuda_cudss SYSTEM PRIVATE "${cudss_headers}")
  cmake_path(GET cudss_library PARENT_PATH folder)
  set_property(TARGET qrcuda_cudss APPEND PROPERTY INSTALL_RPATH "${folder}")
endif()
