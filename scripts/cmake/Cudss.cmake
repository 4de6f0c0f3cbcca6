# Sets QRCUDA_HAS_CUDSS and, if it is on, CUDSS_VERSION, CUDSS_MAJOR, cudss_headers and cudss_library.
set(CUDSS_ROOT "$ENV{CUDSS_ROOT}" CACHE PATH "Where cuDSS is, if not with the toolkit")
if(DEFINED ENV{CUDSS_ROOT})
  set(CUDSS_ROOT "$ENV{CUDSS_ROOT}" CACHE PATH "Where cuDSS is, if not with the toolkit" FORCE)
endif()
set(QRCUDA_HAS_CUDSS OFF)
find_path(cudss_headers cudss.h NO_CACHE HINTS "${CUDSS_ROOT}/include" ${CUDAToolkit_INCLUDE_DIRS})
if(NOT cudss_headers)
  message(STATUS "cuDSS: not found")
  return()
endif()

file(READ "${cudss_headers}/cudss.h" header)
string(REGEX MATCH "CUDSS_VERSION_MAJOR +([0-9]+).*CUDSS_VERSION_MINOR +([0-9]+)" _ "${header}")
set(CUDSS_MAJOR "${CMAKE_MATCH_1}")
set(CUDSS_VERSION "${CMAKE_MATCH_1}.${CMAKE_MATCH_2}")
# NVIDIA's wheels have only the name with the version.
find_library(cudss_library NAMES libcudss.so.${CUDSS_MAJOR} NO_CACHE
  HINTS "${CUDSS_ROOT}/lib" "${CUDAToolkit_LIBRARY_DIR}")
if(CUDSS_VERSION VERSION_LESS 0.7 OR CUDSS_VERSION VERSION_GREATER_EQUAL 2)
  message(WARNING "cuDSS ${CUDSS_VERSION} in ${cudss_headers} is not supported, so it is left out. "
    "Set CUDSS_ROOT to version 0.7, 0.8 or 1.")
elseif(NOT cudss_library)
  message(WARNING "cuDSS ${CUDSS_VERSION} has no libcudss.so.${CUDSS_MAJOR}, so it is left out.")
else()
  set(QRCUDA_HAS_CUDSS ON)
  message(STATUS "cuDSS: ${CUDSS_VERSION}")
endif()
