qrcuda_library(system
  SOURCES builder.cpp calls.cpp conditions.cpp expression.cpp limits.cpp operator.cpp pieces.cpp
          point.cpp row.cpp table.cpp traced.cpp unit.cpp structure/batch.cpp structure/buckets.cpp
          structure/matching.cpp structure/schedule.cpp
  LINK qrcuda_support suitesparse::btf)
