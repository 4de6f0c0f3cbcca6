find_path(ASCEND_INCLUDE_DIR ascend/solver/solver.h
  PATHS "${ASCEND_ROOT}" PATH_SUFFIXES include NO_DEFAULT_PATH REQUIRED)
find_library(ASCEND_LIBRARY ascend
  PATHS "${ASCEND_ROOT}" PATH_SUFFIXES lib NO_DEFAULT_PATH REQUIRED)

qrcuda_loadable(ascend_adapter lib
  SOURCES client.cpp entry.cpp parameters.cpp problem.cpp sliced_solve.cpp
  LINK qrcuda_plugin_host qrcuda_system "${ASCEND_LIBRARY}")
target_include_directories(ascend_adapter SYSTEM PRIVATE "${ASCEND_INCLUDE_DIR}")
# ASCEND has loaded its own library already.
set_target_properties(ascend_adapter PROPERTIES OUTPUT_NAME qrcuda_ascend UNITY_BUILD OFF
  SKIP_BUILD_RPATH ON)
