add_executable(test_gui driver.cpp source_test.cpp studies_test.cpp window_test.cpp
  workbench_test.cpp)
target_link_libraries(test_gui PRIVATE test_support qrcuda_gui)
target_compile_definitions(test_gui PRIVATE QRCUDA_MODELS="${PROJECT_SOURCE_DIR}/models")
add_dependencies(test_gui qrcuda_loadables mock_plugin)

add_test(NAME gui COMMAND xvfb-run --auto-servernum "--server-args=-screen 0 1280x800x24"
  $<TARGET_FILE:test_gui>)
# GTK and fontconfig keep memory to the end.
set_property(TEST gui PROPERTY ENVIRONMENT
  GTK_A11Y=none GSK_RENDERER=cairo GSETTINGS_BACKEND=memory CUDA_VISIBLE_DEVICES=-1
  G_DEBUG=fatal-criticals ASAN_OPTIONS=detect_leaks=0
  "QRCUDA_PLUGIN_PATH=${PROJECT_BINARY_DIR}/mocks/mock")
