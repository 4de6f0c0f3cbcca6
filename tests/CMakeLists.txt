find_package(Catch2 REQUIRED)
find_package(Python3 3.11 REQUIRED)

# Tests spend their time in the product; optimising them only slows the build.
add_compile_options(-O0)

add_library(test_support STATIC backend_checks.cpp catch_main.cpp networks.cpp pipes.cpp
  problems.cpp
  hosts/sweep/checks.cpp terms.cpp)
set_source_files_properties(catch_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS -fno-sanitize=all)
target_link_libraries(test_support PUBLIC Catch2::Catch2 qrcuda_sweep qrcuda_solver)

# qrcuda_test(NAME SOURCES ... [LINK ...]): a Catch2 program, run as the test NAME.
function(qrcuda_test name)
  cmake_parse_arguments(arg "" "" "SOURCES;LINK" ${ARGN})
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE test_support ${arg_LINK})
  add_dependencies(test_${name} qrcuda_loadables)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

qrcuda_test(basics SOURCES core/support_test.cpp core/system_test.cpp core/table_test.cpp)
qrcuda_test(nl SOURCES readers/nl/nl_test.cpp)
qrcuda_test(kernels SOURCES codegen/codegen_test.cpp kernels/cpu_test.cpp kernels/linear_test.cpp)
qrcuda_test(solver SOURCES solver/chain_test.cpp solver/cold_start_test.cpp solver/column_test.cpp
  solver/convergence_test.cpp solver/failure_test.cpp solver/mesh_test.cpp solver/paths_test.cpp
  solver/rescue_test.cpp
  solver/roots_test.cpp solver/switches_test.cpp solver/verdict_rules_test.cpp
  solver/verdict_test.cpp)
qrcuda_test(generated SOURCES solver/generated_test.cpp)
qrcuda_test(ascend SOURCES readers/ascend/declarations_test.cpp readers/ascend/limits_test.cpp
  readers/ascend/methods_test.cpp readers/ascend/objective_test.cpp readers/ascend/calls_test.cpp
  readers/ascend/structure_test.cpp readers/ascend/tables_test.cpp
  readers/ascend/data_test.cpp readers/ascend/mistakes_test.cpp)
qrcuda_test(damage SOURCES readers/fuzz/damage_test.cpp readers/fuzz/readers.cpp)
target_compile_definitions(test_damage PRIVATE QRCUDA_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/readers/fuzz")
qrcuda_test(sweep SOURCES hosts/session/chart_test.cpp hosts/session/history_test.cpp
  hosts/sweep/engine_test.cpp
  hosts/sweep/rounds_test.cpp hosts/sweep/tile_test.cpp)

# python_test(FOLDER): the unittest files in that folder, as a test with the last part of its name.
function(python_test folder)
  cmake_path(GET folder FILENAME name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest discover
    -s "${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "QRCUDA_BUILD=${PROJECT_BINARY_DIR}")
endfunction()

python_test(hosts/cli)
if(CMAKE_BUILD_TYPE STREQUAL Release)
  python_test(scripts/install)
  if(QRCUDA_HAS_CUDA)
    python_test(scripts/bundle)
  endif()
endif()

# Skipped unless scripts/test has put Pyomo there.
set(QRCUDA_PYOMO_PYTHON "${PROJECT_SOURCE_DIR}/build/python-tools/bin/python" CACHE FILEPATH
  "A Python that has Pyomo")
if(QRCUDA_REQUIRE_PARTS)
  # Without these, their tests are skipped.
  execute_process(COMMAND "${QRCUDA_PYOMO_PYTHON}" -c "import pint, pyomo, scipy"
    COMMAND_ERROR_IS_FATAL ANY)
  find_program(DPKG_SHLIBDEPS_PROGRAM dpkg-shlibdeps REQUIRED)
  find_program(MPIRUN_PROGRAM mpirun REQUIRED)
endif()
function(pyomo_test name)
  add_test(NAME ${name}
    COMMAND sh -c [["$0" -c "import pyomo" || exit 77; "$0" -B -m unittest discover -s "$1"]]
    "${QRCUDA_PYOMO_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/hosts/${name}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
    ENVIRONMENT "QRCUDA_BUILD=${PROJECT_BINARY_DIR}" ENVIRONMENT_MODIFICATION "${ARGN}")
endfunction()

pyomo_test(pyomo)
if(nanobind_FOUND)
  pyomo_test(python "PATH=path_list_prepend:${PROJECT_BINARY_DIR}/bin"
    "PYTHONPATH=set:${PROJECT_BINARY_DIR}/lib/python3/dist-packages")
endif()

add_library(functions MODULE readers/nl/functions.c)
target_include_directories(functions SYSTEM PRIVATE "${ASL_INCLUDE_DIR}")
target_link_libraries(functions PRIVATE m)
set_target_properties(functions PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mocks")

add_subdirectory(plugin)

if(ASCEND_ROOT)
  qrcuda_test(adapter SOURCES plugin/adapter_test.cpp LINK "${ASCEND_LIBRARY}")
  target_include_directories(test_adapter SYSTEM PRIVATE "${ASCEND_INCLUDE_DIR}")
  set_tests_properties(adapter PROPERTIES ENVIRONMENT
    "ASCENDLIBRARY=${CMAKE_CURRENT_SOURCE_DIR}/plugin:${ASCEND_ROOT}/models;ASCENDSOLVERS=${PROJECT_BINARY_DIR}/lib")
endif()

if(gtkmm_FOUND)
  add_subdirectory(gui)
endif()

if(QRCUDA_HAS_CUDA)
  add_subdirectory(kernels/cuda)
endif()
