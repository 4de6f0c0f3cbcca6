#include <cstdint>

#include "tests/readers/fuzz/readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  qrcuda::test::QRCUDA_READER({reinterpret_cast<const char*>(data), size});
  return 0;
}
