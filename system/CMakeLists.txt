qrcuda_library(system
  SOURCES builder.cpp expression.cpp operator.cpp
  LINK qrcuda_support suitesparse::btf)
