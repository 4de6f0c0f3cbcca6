add_executable(bench_residual_pass compiled_forms.cpp residual_pass.cpp)
target_link_libraries(bench_residual_pass PRIVATE qrcuda_session qrcuda_solver)
add_dependencies(bench_residual_pass qrcuda_loadables)

add_executable(bench_check_point check_point.cpp)
target_link_libraries(bench_check_point PRIVATE qrcuda_nl qrcuda_solver)

if(QRCUDA_HAS_CUDA)
  add_executable(bench_compile_kernels compile_kernels.cpp)
  target_link_libraries(bench_compile_kernels PRIVATE qrcuda_nvrtc qrcuda_session qrcuda_solver)
endif()

if(ASCEND_ROOT)
  add_executable(bench_ascend ascend_host.cpp)
  target_link_libraries(bench_ascend PRIVATE qrcuda_support "${ASCEND_LIBRARY}")
  target_include_directories(bench_ascend SYSTEM PRIVATE "${ASCEND_INCLUDE_DIR}")
endif()
