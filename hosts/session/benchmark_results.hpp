#pragma once

#include <string>

#include "hosts/chart/chart.hpp"

// A benchmark's JSON, for people.
namespace qrcuda {

struct BenchmarkResults {
  std::string headline;
  std::string table;
  chart::Chart chart;
};

BenchmarkResults present_benchmark(const std::string& json);

}  // namespace qrcuda
