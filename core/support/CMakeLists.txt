find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

qrcuda_library(support SOURCES csv.cpp digest.cpp error.cpp file.cpp module.cpp
          parallel.cpp processors.cpp simd.cpp text.cpp
  LINK fmt::fmt OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
target_include_directories(qrcuda_support SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")
target_compile_definitions(qrcuda_support PUBLIC QRCUDA_VERSION="${PROJECT_VERSION}")
