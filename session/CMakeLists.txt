qrcuda_library(session
  SOURCES export.cpp nl_model.cpp session.cpp
  LINK qrcuda_solver qrcuda_nl nlohmann_json::nlohmann_json)
