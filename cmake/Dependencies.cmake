find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)

# SuiteSparse 5 has no CMake package.
find_path(SUITESPARSE_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
foreach(part btf klu umfpack spqr cholmod)
  find_library(SUITESPARSE_${part}_LIBRARY ${part} REQUIRED)
  add_library(suitesparse::${part} UNKNOWN IMPORTED)
  set_target_properties(suitesparse::${part} PROPERTIES
    IMPORTED_LOCATION "${SUITESPARSE_${part}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${SUITESPARSE_INCLUDE_DIR}")
endforeach()

if(QRCUDA_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(QRCUDA_CUDA AND TARGET CUDA::nvrtc AND TARGET CUDA::cuda_driver)
  set(QRCUDA_HAS_CUDA ON)
  message(STATUS "CUDA ${CUDAToolkit_VERSION}: building the CUDA module")
else()
  set(QRCUDA_HAS_CUDA OFF)
  message(STATUS "No CUDA toolkit in use: building for the CPU alone")
endif()
