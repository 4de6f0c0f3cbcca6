qrcuda_library(system
  SOURCES batch.cpp buckets.cpp builder.cpp calls.cpp conditions.cpp expression.cpp limits.cpp matching.cpp
          operator.cpp pieces.cpp point.cpp row.cpp schedule.cpp table.cpp traced.cpp unit.cpp
  LINK qrcuda_support suitesparse::btf)
