qrcuda_library(session
  SOURCES ascend_model.cpp benchmark_results.cpp case_file.cpp cautions.cpp device_facts.cpp
          export.cpp flat_model.cpp history.cpp model.cpp opening.cpp preferred_units.cpp
          profile.cpp regions.cpp saved_case.cpp session.cpp stored_json.cpp summary.cpp
  LINK qrcuda_chart qrcuda_plugin_host qrcuda_ascend qrcuda_nl nlohmann_json::nlohmann_json)
