find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# Needs NVRTC but no driver, so tests can use it anywhere.
qrcuda_library(nvrtc SOURCES compiler.cpp kernel_cache.cpp search_source.cpp
  LINK qrcuda_support CUDA::nvrtc)
target_include_directories(qrcuda_nvrtc SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
# CMake links the driver with NVRTC, and under a sanitizer the linker would keep it.
target_link_options(qrcuda_nvrtc INTERFACE "LINKER:--as-needed")
qrcuda_embed(qrcuda_nvrtc ../step_rules.hpp)
qrcuda_embed(qrcuda_nvrtc search_layout.hpp)
qrcuda_embed(qrcuda_nvrtc search_kernels.cu)

qrcuda_module(cuda
  SOURCES backend.cpp devices.cpp driver.cpp evaluator.cpp host_rows.cpp kernels.cpp
          row_launcher.cpp search.cpp timings.cpp
  LINK qrcuda_nvrtc qrcuda_kernels CUDA::cuda_driver)
# The toolkit's stub of the driver is for linking only, and must stay off the run path.
set_target_properties(qrcuda_cuda PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${CUDAToolkit_LIBRARY_DIR}")
