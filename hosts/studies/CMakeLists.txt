qrcuda_library(study_host
  SOURCES design.cpp fit.cpp ranges.cpp structure.cpp tables.cpp uncertainty.cpp
  LINK qrcuda_sweep)
