#include <filesystem>
#include <random>

#include "core/support/file.hpp"
#include "tests/catch.hpp"
#include "tests/readers/fuzz/readers.hpp"

namespace qrcuda::test {

// The folders hold the fuzzers' seeds, and as found-* what the fuzzers have found.
TEST_CASE("samples are read, and when cut short or damaged are read or refused") {
  const auto [format, read] = GENERATE(
      std::pair{std::string("ascend"), &read_as_ascend}, std::pair{std::string("nl"), &read_as_nl},
      std::pair{std::string("case"), &read_as_case}, std::pair{std::string("csv"), &read_as_csv});
  for (const auto& entry : std::filesystem::directory_iterator(QRCUDA_SAMPLES "/" + format)) {
    const std::string name = entry.path().filename();
    const std::string text = read_file(entry.path());
    CAPTURE(name);
    CHECK(read(text) != name.starts_with("found-"));
    std::mt19937 random(text.size());
    for (int k = 0; k < 100 && !name.starts_with("found-"); ++k) {
      std::string damaged = text;
      damaged[random() % text.size()] = text[random() % text.size()];
      CHECK_NOTHROW(read(damaged));
      CHECK_NOTHROW(read(text.substr(0, random() % text.size())));
    }
  }
}

}  // namespace qrcuda::test
