find_library(CUNIT_LIBRARY cunit REQUIRED)

add_executable(test_plugin column.c columns_test.c evaluators_test.c guest_test.c
  interface_test.c layout.c main.c paths_test.c rows.c studies_test.c)
target_include_directories(test_plugin PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_plugin PRIVATE qrcuda_loader "${CUNIT_LIBRARY}" m)
add_dependencies(test_plugin qrcuda_loadables)
foreach(suite gen satpnt multivec qrcuda mwcol bcacol unload guest paths studies)
  add_test(NAME ${suite} COMMAND test_plugin cpu ${suite})
endforeach()

# _GNU_SOURCE has to come before every header.
set_source_files_properties(guest_test.c PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_test(NAME example_host COMMAND example_host)
set_tests_properties(example_host PROPERTIES
  PASS_REGULAR_EXPRESSION "radius 2: x = 0.639263, y = 1.895084\nradius 3: x = 1.035")

foreach(name mock future)
  add_library(${name}_plugin MODULE mock_plugin.c)
  target_link_libraries(${name}_plugin PRIVATE qrcuda_header)
  set_target_properties(${name}_plugin PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mocks/${name}")
endforeach()
target_compile_definitions(future_plugin PRIVATE MOCK_API_VERSION=2)

if(NOT ASCEND_ROOT)
  message(STATUS "No ASCEND_ROOT: the ASCEND adapter is compiled against a stub, and not tested")
  set(adapter "${PROJECT_SOURCE_DIR}/plugin/ascend")
  # Each header of ASCEND's that the adapter includes leads to the stub.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${adapter}/ascend.hpp")
  file(READ "${adapter}/ascend.hpp" includes)
  string(REGEX MATCHALL "ascend/[a-z_/]+\\.h" headers "${includes}")
  foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT "stub/${header}" CONTENT "#include \"tests/plugin/ascend_stub.hpp\"\n")
  endforeach()
  file(GLOB sources CONFIGURE_DEPENDS "${adapter}/*.cpp")
  add_library(adapter_on_stub OBJECT ${sources})
  target_include_directories(adapter_on_stub SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/stub")
  target_link_libraries(adapter_on_stub PRIVATE qrcuda_plugin_host qrcuda_system)
endif()
