qrcuda_library(support SOURCES error.cpp file.cpp text.cpp LINK fmt::fmt)
target_compile_definitions(qrcuda_support PUBLIC QRCUDA_VERSION="${PROJECT_VERSION}")
