#include "hosts/sweep/rounds.hpp"

#include <fmt/core.h>

#include <atomic>
#include <latch>
#include <random>
#include <thread>

#include "tests/catch.hpp"
#include "tests/readers/ascend/script.hpp"

namespace qrcuda::test {
namespace {

// Doubles its input, and keeps count of the chunks that it solves between two exchanges.
struct Doubler : plugin::Sweep {
  void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
             std::span<Route> routes, std::span<double> results) override {
    std::this_thread::sleep_for(delay);
    std::ranges::fill(statuses, qrcuda::Status::Converged);
    std::ranges::fill(routes, Route{0});
    std::ranges::transform(inputs, results.begin(), [](double input) { return 2 * input; });
    for (size_t k = 0; k < inputs.size(); ++k) {
      if (inputs[k] == interrupted_input) statuses[k] = qrcuda::Status::Interrupted;
    }
    start = {inputs.back()};
    most_ahead = std::max(most_ahead, ahead++);
  }
  Status status() override { return {.chunk = 7, .solved_alone = 1, .notes = {"the same on all"}}; }
  std::span<const double> latest_start() override {
    ahead = 0;
    return start;
  }
  void add_start(std::span<const double> /*start*/) override { ++starts_received; }

  std::chrono::microseconds delay{0};
  double interrupted_input = -1;
  std::vector<double> start;
  int ahead = 0, most_ahead = 0, starts_received = 0;
};

struct Keeper : sweep::Sink {
  void add(const sweep::Row& row) override { results.push_back(row.results[0]); }

  std::vector<double> results;
};

}  // namespace

TEST_CASE("ranks of unequal speed deliver every scenario once, in order, within the staleness") {
  const int size = GENERATE(2, 4);
  const int staleness = GENERATE(0, 1, 5);
  const int first = GENERATE(0, 290, 300);
  Script script("MODEL m; p, y IS_A factor; y = 2 * p; END m;", "FIX p");
  sweep::Cases cases;
  cases.add_side(script.model(), "p=0:299:300");
  const auto ranks = sweep::make_in_memory(size);
  std::vector<Doubler> solvers(size);
  std::vector<Keeper> sinks(size);
  std::vector<sweep::Summary> summaries(size, {.finished = first});
  solvers[1].delay = std::chrono::microseconds(300);
  std::vector<std::jthread> threads;
  threads.reserve(size);
  for (int k = 0; k < size; ++k) {
    threads.emplace_back([&, k] {
      run_rounds({cases, 1, staleness, {}, k == 0}, solvers[k], *ranks[k], sinks[k], summaries[k]);
    });
  }
  threads.clear();
  std::vector<double> wanted;
  for (int p = first; p < 300; ++p) wanted.push_back(2 * p);
  int starts = 0;
  for (int k = 0; k < size; ++k) {
    CHECK(sinks[k].results == wanted);
    CHECK(solvers[k].most_ahead <= staleness);
    CHECK((summaries[k].finished == 300 && summaries[k].solved_alone == size &&
           summaries[k].notes.size() == 1));
    starts += solvers[k].starts_received;
  }
  CHECK((starts > 0) == (first < 300));
}

TEST_CASE("an interrupted chunk keeps the rows before its first unfinished one") {
  Script script("MODEL m; p, y IS_A factor; y = 2 * p; END m;", "FIX p");
  sweep::Cases cases;
  cases.add_side(script.model(), "p=0:99:100");
  Doubler solver;
  solver.interrupted_input = 10;
  Keeper sink;
  sweep::Summary summary;
  run_rounds({cases, 1, 3}, solver, *sweep::make_in_memory(1)[0], sink, summary);
  CHECK(summary.status() == "interrupted");
  CHECK(sink.results == std::vector<double>{0, 2, 4, 6, 8, 10, 12, 14, 16, 18});
}

TEST_CASE("a sink that overlaps takes a chunk while the next is being solved") {
  struct Waiter : Keeper {
    void flush() override {
      if (results.size() == 7) second_chunk.wait();
    }
    std::latch second_chunk{2};
  } sink;
  struct Counter : Doubler {
    void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
               std::span<Route> routes, std::span<double> results) override {
      Doubler::solve(inputs, statuses, routes, results);
      if (inputs[0] < 14) solved->count_down();
    }
    std::latch* solved = nullptr;
  } solver;
  solver.solved = &sink.second_chunk;
  Script script("MODEL m; p, y IS_A factor; y = 2 * p; END m;", "FIX p");
  sweep::Cases cases;
  cases.add_side(script.model(), "p=0:29:30");
  sweep::Summary summary;
  run_rounds({cases, 1, 0, {}, true}, solver, *sweep::make_in_memory(1)[0], sink, summary);
  CHECK((summary.finished == 30 && sink.results.size() == 30 && sink.results.back() == 58));
}

TEST_CASE("a table's plain rows are read as they are with a space in each") {
  Script script("MODEL m; p, q IS_A factor; END m;", "FIX p, q");
  std::mt19937 random(GENERATE(range(1, 6)));
  const auto numbers_in = [&](const std::string& text) {
    sweep::Cases cases;
    cases.add_table(script.model(), "cases.csv", text);
    std::vector<double> numbers(2 * cases.count());
    cases.fill(0, numbers);
    return numbers;
  };
  const std::array odd{"-2", "+3", "1e-3", ".5", "7.", "\"4.5\"", "50%", "-0"};
  const std::array ends{"\n", "\n", "\n", "\r\n", "\n\n", "\n# 1,2\n", ",\n"};
  std::string plain = "p,q\n", spaced = plain;
  for (int row = 0; row < 200; ++row) {
    const std::string line = fmt::format("{},{}{}", std::normal_distribution(0.0, 1e3)(random),
                                         odd[random() % odd.size()], ends[random() % ends.size()]);
    plain += line;
    spaced += ' ' + line;
  }
  CHECK(numbers_in(plain).size() == 400);
  CHECK(numbers_in(plain) == numbers_in(spaced));
  CHECK_THROWS_WITH(numbers_in("p,q\n1.5,2\n3,4\n5,inf\n"), Catch::Contains("cases.csv:4:3"));
}

TEST_CASE("when one rank is told to stop, all do") {
  Script script("MODEL m; p, y IS_A factor; y = 2 * p; END m;", "FIX p");
  sweep::Cases cases;
  cases.add_side(script.model(), "p=0:1:1000000000");
  const auto ranks = sweep::make_in_memory(2);
  std::array<Doubler, 2> solvers;
  std::array<Keeper, 2> sinks;
  std::array<sweep::Summary, 2> summaries;
  std::jthread other([&] {
    run_rounds({cases, 1, 3}, solvers[1], *ranks[1], sinks[1], summaries[1]);
  });
  run_rounds({cases, 1, 3, [&] { return sinks[0].results.size() > 50; }}, solvers[0], *ranks[0],
             sinks[0], summaries[0]);
  other.join();
  CHECK(summaries[0].status() == "interrupted");
  CHECK(sinks[0].results == sinks[1].results);
}

}  // namespace qrcuda::test
