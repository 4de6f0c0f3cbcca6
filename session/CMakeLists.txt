qrcuda_library(session
  SOURCES ascend_model.cpp benchmark_results.cpp chart.cpp device_facts.cpp export.cpp
          flat_model.cpp model.cpp regions.cpp session.cpp summary.cpp svg.cpp
  LINK qrcuda_plugin_host qrcuda_ascend qrcuda_nl nlohmann_json::nlohmann_json)
