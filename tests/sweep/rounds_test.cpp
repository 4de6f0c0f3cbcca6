#include "sweep/rounds.hpp"

#include <atomic>
#include <thread>

#include "tests/ascend/script.hpp"
#include "tests/catch.hpp"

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
      run_rounds({cases, 1, staleness}, solvers[k], *ranks[k], sinks[k], summaries[k]);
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
