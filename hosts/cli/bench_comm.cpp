#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "core/support/text.hpp"
#include "hosts/cli/run.hpp"
#include "hosts/sweep/communicator.hpp"

namespace qrcuda::cli {
namespace {

using Json = nlohmann::ordered_json;
using sweep::Communicator;

// A fixed number of runs, since the ranks have to agree on it.
template <class Work>
Timing time_together(size_t bytes, double parts, const Work& work) {
  const int runs = bytes > 100'000 ? 21 : 501;
  work();
  std::vector<double> times(runs);
  for (double& seconds : times) {
    const Stopwatch clock;
    work();
    seconds = clock.seconds() / parts;
  }
  return summarise(times);
}

void check_broadcast(Communicator& ranks, std::span<char> bytes) {
  std::ranges::fill(bytes, ranks.rank() == 1 ? 'y' : 'n');
  ranks.broadcast(bytes, 1);
  if (std::ranges::count(bytes, 'n') > 0) throw std::runtime_error("a broadcast lost its bytes");
}

Json measure(Communicator& ranks) {
  Json json{{"benchmark", "comm"}, {"communicator", ranks.name()}, {"ranks", ranks.size()}};
  for (const size_t size : {8, 1 << 10, 1 << 16, 1 << 22}) {
    std::vector<char> bytes(size);
    check_broadcast(ranks, bytes);
    const Timing one_way = time_together(size, 2, [&] {
      ranks.broadcast(bytes, 0);
      ranks.broadcast(bytes, 1);
    });
    // Until the last rank has it, which takes a reduction to learn.
    const Timing to_all = time_together(size, 1, [&] {
      ranks.broadcast(bytes, 0);
      ranks.allreduce_max(0);
    });
    const std::string place = fmt::format("{} bytes", size);
    for (const auto& [work, timing] : {std::pair{"ping-pong", one_way}, {"broadcast", to_all}}) {
      json["measurements"].push_back({{"work", work},
                                      {"place", place},
                                      {"seconds", timing.median},
                                      {"lower_quartile", timing.low},
                                      {"upper_quartile", timing.high}});
    }
    if (!json.contains("latency_seconds")) json["latency_seconds"] = one_way.median;
    json["bytes_per_second"]["ping-pong"] = double(size) / one_way.median;
  }
  return json;
}

}  // namespace

int bench_comm(const Arguments& arguments) {
  check_target(arguments.plot, {".svg"});
  const Hardware hardware = plugin::find_plugin(arguments.solver).test_hardware();
  std::vector<std::unique_ptr<Communicator>> ranks;
  std::jthread partner;
  if (sweep::launched_ranks() > 1) {
    ranks.push_back(sweep::join_launched_ranks());
  } else {
    ranks = sweep::make_in_memory(2);
    partner = std::jthread([&] { measure(*ranks[1]); });
  }
  Json json = measure(*ranks[0]);
  json["hardware"] = {{"cpu", hardware.cpu_name}, {"threads", hardware.threads}};
  json["notes"] =
      Json::array({fmt::format("{} over {}; ping-pong is one way, between ranks 0 and 1.",
                               counted(ranks[0]->size(), "rank"), ranks[0]->name())});
  return ranks[0]->rank() == 0 ? show_benchmark(arguments, json.dump(2)) : exit_solved;
}

}  // namespace qrcuda::cli
