qrcuda_test(nvrtc SOURCES nvrtc_test.cpp LINK qrcuda_nvrtc)

# The stand-ins have the real libraries' names, so LD_LIBRARY_PATH puts them under any program.
set(stand_in_folder "${PROJECT_BINARY_DIR}/stand-in")
add_library(stand_in_driver SHARED stand_in/driver.cpp stand_in/grid.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_library(stand_in_nvrtc SHARED stand_in/nvrtc.cpp)
set_target_properties(stand_in_nvrtc PROPERTIES
  OUTPUT_NAME nvrtc SOVERSION ${CUDAToolkit_VERSION_MAJOR})
target_link_options(stand_in_nvrtc PRIVATE "LINKER:--default-symver")
target_compile_definitions(stand_in_nvrtc PRIVATE
  HOST_COMPILER="${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS} -std=c++17 -I'${PROJECT_SOURCE_DIR}'")
foreach(library stand_in_driver stand_in_nvrtc)
  target_link_libraries(${library} PRIVATE qrcuda_support CUDA::toolkit)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${stand_in_folder}")
endforeach()

qrcuda_test(stand_in_device SOURCES device_test.cpp)
set_target_properties(test_stand_in_device PROPERTIES OUTPUT_NAME test_device)
set_tests_properties(stand_in_device PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_folder}")

add_test(NAME gpu_device COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/if_gpu" $<TARGET_FILE:qrcuda>
  $<TARGET_FILE:test_stand_in_device> "~[stand-in]")
set_tests_properties(gpu_device PROPERTIES SKIP_RETURN_CODE 77)

add_test(NAME stand_in_plugin COMMAND test_plugin cuda)
set_tests_properties(stand_in_plugin PROPERTIES
  ENVIRONMENT "LD_LIBRARY_PATH=${stand_in_folder};QRCUDA_CACHE_DIR=${stand_in_folder}/cache")

add_test(NAME gpu_plugin COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/if_gpu" $<TARGET_FILE:qrcuda>
  $<TARGET_FILE:test_plugin> cuda)
set_tests_properties(gpu_plugin PROPERTIES SKIP_RETURN_CODE 77)
