qrcuda_library(session
  SOURCES ascend_model.cpp export.cpp nl_model.cpp session.cpp
  LINK qrcuda_solver qrcuda_ascend qrcuda_nl nlohmann_json::nlohmann_json)
