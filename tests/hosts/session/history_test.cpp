#include "hosts/session/history.hpp"

#include <random>

#include "tests/catch.hpp"
#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {

TEST_CASE("any walk of edits, undo and redo agrees with a list of whole copies") {
  Script script(model("x[1..5] IS_A factor;"), "on_load");
  Model& edited = script.model();
  History history(edited);
  const auto copy = [&] {
    const State& now = edited.state();
    return std::tuple(now.value, now.lower, now.upper, now.fixed, now.nominal);
  };
  std::vector copies{copy()};
  size_t place = 0;
  std::mt19937 random(18);
  for (int turn = 0; turn < 500; ++turn) {
    const unsigned move = random() % 3;
    if (move == 0) {
      history.undo();
      place -= place > 0 ? 1 : 0;
    } else if (move == 1) {
      history.redo();
      place += place + 1 < copies.size() ? 1 : 0;
    } else {
      edited.set(Index(random() % 5), Model::Field(random() % 5), double(random() % 3));
      history.record("edit");
      if (copy() == copies[place]) continue;
      copies.resize(++place);
      copies.push_back(copy());
    }
    REQUIRE(copy() == copies[place]);
    REQUIRE(history.step_to_undo().empty() == (place == 0));
    REQUIRE(history.step_to_redo().empty() == (place + 1 == copies.size()));
  }
}

}  // namespace qrcuda::test
