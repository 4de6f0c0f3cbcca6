find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(OpenMP REQUIRED CXX)
find_package(Threads REQUIRED)
# The one that SuiteSparse uses too.
set(BLA_VENDOR Generic CACHE STRING "Whose LAPACK to link")
find_package(LAPACK REQUIRED)

# SuiteSparse 5 has no CMake package.
find_path(SUITESPARSE_INCLUDE_DIR klu.h PATH_SUFFIXES suitesparse REQUIRED)
foreach(part amd btf klu ldl umfpack spqr cholmod)
  find_library(SUITESPARSE_${part}_LIBRARY ${part} REQUIRED)
  add_library(suitesparse::${part} UNKNOWN IMPORTED)
  set_target_properties(suitesparse::${part} PROPERTIES
    IMPORTED_LOCATION "${SUITESPARSE_${part}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${SUITESPARSE_INCLUDE_DIR}")
endforeach()

# Arb is a library of its own beside FLINT 2, and a part of FLINT 3.
find_path(ARB_INCLUDE_DIR arb.h PATH_SUFFIXES flint REQUIRED)
find_library(FLINT_LIBRARY flint REQUIRED)
find_library(ARB_LIBRARY NAMES flint-arb arb flint REQUIRED)
add_library(flint::arb INTERFACE IMPORTED)
target_include_directories(flint::arb INTERFACE "${ARB_INCLUDE_DIR}")
target_link_libraries(flint::arb INTERFACE "${ARB_LIBRARY}" "${FLINT_LIBRARY}")

# For studies. Boost and Eigen are only headers.
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_path(NLOPT_INCLUDE_DIR nlopt.h REQUIRED)
find_library(NLOPT_LIBRARY nlopt REQUIRED)
find_path(CMINPACK_INCLUDE_DIR cminpack.h PATH_SUFFIXES cminpack-1 REQUIRED)
find_library(CMINPACK_LIBRARY cminpack REQUIRED)
add_library(optimisers INTERFACE IMPORTED)
target_include_directories(optimisers INTERFACE "${NLOPT_INCLUDE_DIR}" "${CMINPACK_INCLUDE_DIR}")
target_link_libraries(optimisers INTERFACE "${NLOPT_LIBRARY}" "${CMINPACK_LIBRARY}" Eigen3::Eigen)

# By hand, as the CMake package in Debian's SUNDIALS asks for MPI and PETSc.
set(QRCUDA_HAS_KINSOL OFF)
if(QRCUDA_KINSOL)
  find_path(SUNDIALS_INCLUDE_DIR sunlinsol/sunlinsol_klu.h)
  find_library(SUNDIALS_core_LIBRARY sundials_core)  # Since version 7.
  foreach(part kinsol sunlinsolklu)
    find_library(SUNDIALS_${part}_LIBRARY sundials_${part})
  endforeach()
  if(SUNDIALS_INCLUDE_DIR AND SUNDIALS_kinsol_LIBRARY AND SUNDIALS_sunlinsolklu_LIBRARY)
    set(QRCUDA_HAS_KINSOL ON)
    add_library(sundials_kinsol_with_klu INTERFACE IMPORTED)
    target_include_directories(sundials_kinsol_with_klu INTERFACE "${SUNDIALS_INCLUDE_DIR}")
    target_link_libraries(sundials_kinsol_with_klu INTERFACE
      "${SUNDIALS_kinsol_LIBRARY}" "${SUNDIALS_sunlinsolklu_LIBRARY}" suitesparse::klu
      "$<$<BOOL:${SUNDIALS_core_LIBRARY}>:${SUNDIALS_core_LIBRARY}>")
  endif()
endif()
message(STATUS "KINSOL plugin: ${QRCUDA_HAS_KINSOL}")

find_package(PkgConfig)
if(QRCUDA_GUI AND PKG_CONFIG_FOUND)
  pkg_check_modules(gtkmm IMPORTED_TARGET gtkmm-4.0>=4.8 gtksourceview-5>=5.4)
else()
  set(gtkmm_FOUND OFF)
endif()

# scripts/test puts nanobind into a Python of its own.
if(NOT DEFINED Python_EXECUTABLE AND EXISTS "${PROJECT_SOURCE_DIR}/build/python-tools/bin/python")
  set(Python_EXECUTABLE "${PROJECT_SOURCE_DIR}/build/python-tools/bin/python")
endif()
set(nanobind_FOUND OFF)
if(QRCUDA_PYTHON)
  find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(QRCUDA_PYTHON AND Python_FOUND)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind 3 CONFIG QUIET)
endif()
if(SKBUILD AND NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs Python's headers (python3-dev) and nanobind 3.")
endif()
message(STATUS "Python module: ${nanobind_FOUND}")

set(MPI_C_FOUND OFF)
if(QRCUDA_MPI)
  find_package(MPI 3 COMPONENTS C)
endif()

if(QRCUDA_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(QRCUDA_CUDA AND TARGET CUDA::nvrtc AND TARGET CUDA::cuda_driver)
  set(QRCUDA_HAS_CUDA ON)
  include("${CMAKE_CURRENT_LIST_DIR}/Cudss.cmake")
  message(STATUS "CUDA ${CUDAToolkit_VERSION}: building the CUDA module")
else()
  set(QRCUDA_HAS_CUDA OFF)
  message(STATUS "No CUDA toolkit in use: building for the CPU alone")
endif()

# Otherwise a part's tests would vanish with it, and the rest would pass.
function(qrcuda_require option found what)
  if(QRCUDA_REQUIRE_PARTS AND ${option} AND NOT ${found})
    message(SEND_ERROR "${option} needs ${what}, which is not found. See docs/install.md.")
  endif()
endfunction()
qrcuda_require(QRCUDA_KINSOL QRCUDA_HAS_KINSOL "SUNDIALS with KLU")
qrcuda_require(QRCUDA_GUI gtkmm_FOUND "gtkmm 4.8 with GtkSourceView 5")
qrcuda_require(QRCUDA_PYTHON nanobind_FOUND "nanobind 3 with Python's headers")
qrcuda_require(QRCUDA_MPI MPI_C_FOUND "MPI")
qrcuda_require(QRCUDA_CUDA QRCUDA_HAS_CUDA "a CUDA toolkit")
qrcuda_require(QRCUDA_CUDA QRCUDA_HAS_CUDSS "cuDSS")
