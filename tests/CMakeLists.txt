find_package(Catch2 REQUIRED)

# Debian 12 has Catch2 2 and Ubuntu 24.04 has 3.
add_library(test_main STATIC catch_main.cpp)
target_include_directories(test_main PUBLIC "${PROJECT_SOURCE_DIR}")
target_link_libraries(test_main PUBLIC Catch2::Catch2 qrcuda_support)
target_compile_definitions(test_main PUBLIC QRCUDA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Tests spend their time in the product; optimising them only slows the build.
add_compile_options(-O0)
target_compile_options(test_main PRIVATE -O0)

# qrcuda_test(NAME SOURCES ... LINK ...): a Catch2 program, run as the test NAME.
function(qrcuda_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_main ${arg_LINK})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_subdirectory(support)
