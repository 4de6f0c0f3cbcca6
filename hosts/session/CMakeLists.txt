qrcuda_library(session
  SOURCES ascend_model.cpp benchmark_results.cpp cautions.cpp device_facts.cpp export.cpp
          flat_model.cpp history.cpp model.cpp opening.cpp profile.cpp regions.cpp session.cpp
          summary.cpp stored/case_file.cpp stored/preferred_units.cpp stored/saved_case.cpp
          stored/stored_json.cpp
  LINK qrcuda_chart qrcuda_plugin_host qrcuda_ascend qrcuda_nl nlohmann_json::nlohmann_json)
