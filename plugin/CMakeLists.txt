add_library(qrcuda_header INTERFACE)
target_include_directories(qrcuda_header INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")

qrcuda_library(boundary
  SOURCES boundary.cpp hardware_record.cpp report_record.cpp
  LINK qrcuda_header qrcuda_report)

qrcuda_library(plugin_host
  SOURCES host/ipopt_options.cpp host/plugin.cpp host/qrslv_options.cpp host/solver.cpp
          host/studies.cpp host/sweep.cpp
  LINK qrcuda_boundary)

add_library(qrcuda_loader SHARED host/library.cpp host/statistics.cpp)
target_link_libraries(qrcuda_loader PRIVATE qrcuda_plugin_host qrcuda_statistics)
target_include_directories(qrcuda_loader INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
set_target_properties(qrcuda_loader PROPERTIES OUTPUT_NAME qrcuda EXPORT_NAME qrcuda SOVERSION 1)

qrcuda_library(plugin_kit
  SOURCES kit/system_check.cpp kit/system_import.cpp kit/table.cpp
  LINK qrcuda_boundary qrcuda_solver)

qrcuda_plugin(qrcuda
  SOURCES qrcuda/entry.cpp qrcuda/studies.cpp qrcuda/sweeps.cpp
  LINK qrcuda_plugin_kit qrcuda_studies)

if(QRCUDA_HAS_KINSOL)
  qrcuda_plugin(kinsol
    SOURCES kinsol/entry.cpp kinsol/kinsol.cpp
    LINK qrcuda_plugin_kit sundials_kinsol_with_klu)
endif()

if(ASCEND_ROOT)
  add_subdirectory(ascend)
endif()

add_executable(example_host example/host.c)
target_link_libraries(example_host PRIVATE qrcuda_loader m)
