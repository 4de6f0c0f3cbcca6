qrcuda_library(nl
  SOURCES expression_reader.cpp header.cpp names.cpp reader.cpp scanner.cpp sol.cpp
  LINK qrcuda_system)
