qrcuda_test(nvrtc SOURCES nvrtc_test.cpp LINK qrcuda_nvrtc)

# The stand-ins have the real libraries' names, so LD_LIBRARY_PATH puts them under any program.
set(stand_in_folder "${PROJECT_BINARY_DIR}/stand-in")
function(stand_in name version)
  cmake_parse_arguments(arg "VERSIONED" "" "SOURCES;LINK" ${ARGN})
  add_library(stand_in_${name} SHARED ${arg_SOURCES})
  target_link_libraries(stand_in_${name} PRIVATE qrcuda_support CUDA::toolkit ${arg_LINK})
  set_target_properties(stand_in_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY "${stand_in_folder}")
  if(arg_VERSIONED)
    target_link_options(stand_in_${name} PRIVATE "LINKER:--default-symver")
  endif()
endfunction()

find_library(OPENBLAS_LIBRARY openblas REQUIRED)
stand_in(cuda 1 SOURCES stand_in/driver.cpp stand_in/grid.cpp)
set_target_properties(stand_in_cuda PROPERTIES UNITY_BUILD OFF)
stand_in(nvrtc ${CUDAToolkit_VERSION_MAJOR} VERSIONED SOURCES stand_in/nvrtc.cpp)
stand_in(cublas ${CUDAToolkit_VERSION_MAJOR} VERSIONED SOURCES stand_in/cublas.cpp
  LINK stand_in_cuda "${OPENBLAS_LIBRARY}")
stand_in(cusparse 12 VERSIONED SOURCES stand_in/cusparse.cpp LINK stand_in_cuda)
if(QRCUDA_HAS_CUDSS)
  stand_in(cudss ${CUDSS_MAJOR} VERSIONED SOURCES stand_in/cudss.cpp LINK stand_in_cuda
  suitesparse::klu)
  target_include_directories(stand_in_cudss SYSTEM PRIVATE "${cudss_headers}")
endif()
set(flags "${CMAKE_CXX_FLAGS} -std=c++17 $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>")
target_compile_definitions(stand_in_nvrtc PRIVATE
  HOST_COMPILER="${CMAKE_CXX_COMPILER} ${flags}")
qrcuda_embed(stand_in_nvrtc stand_in/thread.hpp)
qrcuda_embed(stand_in_nvrtc stand_in/device.hpp)

qrcuda_test(stand_in SOURCES stand_in_test.cpp LINK qrcuda_driver qrcuda_nvrtc)
set_tests_properties(stand_in PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_folder}")

qrcuda_test(stand_in_device SOURCES device_test.cpp linear_test.cpp sweep_test.cpp)
target_compile_definitions(test_stand_in_device PRIVATE
  QRCUDA_HAS_CUDSS=$<BOOL:${QRCUDA_HAS_CUDSS}>)
set_target_properties(test_stand_in_device PROPERTIES OUTPUT_NAME test_device)
# The cost starts it first, so that it does not run on alone at the end.
set_tests_properties(stand_in_device PROPERTIES COST 60
  ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_folder}")

add_test(NAME gpu_device COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/if_gpu" $<TARGET_FILE:qrcuda>
  $<TARGET_FILE:test_stand_in_device> "~[stand-in]")
set_tests_properties(gpu_device PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME stand_in_plugin COMMAND test_plugin cuda)
set_tests_properties(stand_in_plugin PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_folder};QRCUDA_CACHE_DIR=${stand_in_folder}/cache")

add_test(NAME gpu_plugin COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/if_gpu" $<TARGET_FILE:qrcuda>
  $<TARGET_FILE:test_plugin> cuda)
set_tests_properties(gpu_plugin PROPERTIES SKIP_RETURN_CODE 77)
