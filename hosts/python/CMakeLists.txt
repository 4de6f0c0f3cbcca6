# The package stands in the build tree as it does in an installation.
set(packages lib/python3/dist-packages)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  *.py *.pyi *.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${packages}/${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${source}"
    "${PROJECT_BINARY_DIR}/${packages}/${source}" SYMBOLIC)
  install(FILES ${source} DESTINATION "${QRCUDA_PYTHON_DESTINATION}/${folder}" COMPONENT runtime)
endforeach()

if(NOT nanobind_FOUND)
  return()
endif()
nanobind_add_module(qrcuda_python NOMINSIZE NB_SUPPRESS_WARNINGS
  native/assembler.cpp native/conversions.cpp native/functions.cpp native/host.cpp
  native/mailbox.cpp native/module.cpp native/opening.cpp native/pyomo_model.cpp
  native/pyomo_reader.cpp native/studies.cpp native/sweeps.cpp native/worker.cpp)
# Its code is not ours to lint.
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(qrcuda_python PRIVATE qrcuda_study_host)
set_target_properties(qrcuda_python PROPERTIES OUTPUT_NAME _core
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${packages}/qrcuda")
add_dependencies(qrcuda_python qrcuda)
install(TARGETS qrcuda_python DESTINATION "${QRCUDA_PYTHON_DESTINATION}/qrcuda" COMPONENT runtime
  OPTIONAL)
