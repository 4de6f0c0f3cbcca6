qrcuda_library(support SOURCES error.cpp file.cpp module.cpp parallel.cpp text.cpp
  LINK fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_compile_definitions(qrcuda_support PUBLIC QRCUDA_VERSION="${PROJECT_VERSION}")
