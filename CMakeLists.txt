cmake_minimum_required(VERSION 3.25)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE_PROGRAM}" CACHE STRING "Compiler cache")
endif()

project(qrcuda VERSION 0.1.0 LANGUAGES CXX)

option(QRCUDA_CUDA "Build the CUDA module if the toolkit is found" ON)
option(QRCUDA_TESTS "Build the tests and benchmarks" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)

include(cmake/Dependencies.cmake)
include(cmake/Helpers.cmake)

# In layer order: each part may include only those above it.
add_subdirectory(support)
add_subdirectory(system)
add_subdirectory(readers/nl)
add_subdirectory(codegen)
add_subdirectory(kernels)
add_subdirectory(solver)
add_subdirectory(session)
add_subdirectory(cli)

if(QRCUDA_TESTS)
  enable_testing()
  add_subdirectory(benchmarks)
  add_subdirectory(tests)
endif()
