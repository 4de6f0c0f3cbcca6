find_library(CUNIT_LIBRARY cunit REQUIRED)

add_executable(test_plugin column.c columns_test.c evaluators_test.c guest_test.c
  interface_test.c layout.c main.c paths_test.c rows.c)
target_include_directories(test_plugin PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_plugin PRIVATE qrcuda_loader "${CUNIT_LIBRARY}" m)
add_dependencies(test_plugin qrcuda_loadables)
foreach(suite gen satpnt multivec qrcuda mwcol bcacol unload guest paths)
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
