#include "session/benchmark_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/text.hpp"

namespace qrcuda {
namespace {

using Json = nlohmann::ordered_json;

std::string timing_text(const Json& row) {
  const double median = row.at("seconds");
  const double spread = row.value("upper_quartile", median) - row.value("lower_quartile", median);
  return fmt::format("{:>10} ±{:3.0f}%", duration(median), 50 * spread / median);
}

std::string hardware_text(const Json& json) {
  const Json hardware = json.value("hardware", Json::object());
  std::string text = fmt::format("{}, {}", hardware.value("cpu", "unknown CPU"),
                                 counted(hardware.value("threads", 1), "thread"));
  return hardware.contains("gpu") ? hardware.value("gpu", "") + " beside " + text : text;
}

BenchmarkResults present_curve(const Json& json) {
  const bool is_gpu = json.at("backend") == "cuda";
  BenchmarkResults results{
      fmt::format(
          "The saturation point on the {} is {}: they take at most {:.0f}% longer than one.",
          is_gpu ? "GPU" : "CPU", counted(json.at("saturation_point"), "vector"),
          100 * json.value("tolerance", 0.0)),
      fmt::format("{:>8}{:>18}{:>12}{:>12}\n", "vectors", "evaluation", "per vector", "transfers"),
      {"", {"vectors", true}, {"seconds", true}, {{"evaluation"}, {"transfers"}}}};
  if (json.at("saturation_point") == 1) {
    results.headline = fmt::format("The saturation point on the {} is 1 vector: two take longer.",
                                   is_gpu ? "GPU" : "CPU");
  }
  for (const Json& row : json.at("curve")) {
    const double vectors = row.at("vectors");
    const double transfers = row.value("transfer_seconds", 0.0);
    results.table += fmt::format("{:>8}  {}{:>12}{:>12}\n", vectors, timing_text(row),
                                 duration(row.at("seconds").get<double>() / vectors),
                                 is_gpu ? duration(transfers) : "none");
    results.chart.series[0].points.push_back({vectors, row.at("seconds")});
    results.chart.series[1].points.push_back({vectors, transfers});
  }
  if (!is_gpu) results.chart.series.pop_back();
  return results;
}

BenchmarkResults present_measurements(const Json& json) {
  BenchmarkResults results{"Medians, with half the distance between the quartiles.",
                           "",
                           {"", {"seconds", true}, {}, {{.is_joined = false}}}};
  std::vector<Json> rows = json.at("measurements");
  const auto first_of_its_work = [&](const Json& row) {
    const Json& all = json.at("measurements");
    return std::find_if(all.begin(), all.end(),
                        [&](const Json& other) { return other["work"] == row["work"]; }) -
           all.begin();
  };
  std::ranges::stable_sort(rows, {}, first_of_its_work);
  std::vector<std::string>& names = results.chart.y.categories;
  for (const Json& row : rows) {
    const std::string work = row.at("work");
    const std::string place = row.at("place");
    results.table += fmt::format("{:<17}{:<26}{}", work, place, timing_text(row));
    if (row.contains("peak_bytes")) {
      results.table += fmt::format("{:8.0f} MB", row.value("peak_bytes", 0.0) / (1 << 20));
    }
    results.table += '\n';
    names.insert(names.begin(), fmt::format("{}: {}", work, place));
    results.chart.series[0].points.push_back(
        {row.at("seconds"), double(rows.size() - names.size())});
  }
  const Json rates = json.value("bytes_per_second", Json::object());
  for (const auto& [name, rate] : rates.items()) {
    results.table +=
        fmt::format("{:<17}{:<26}{:>8.1f} GB/s\n", "bandwidth", name, rate.get<double>() / 1e9);
  }
  return results;
}

}  // namespace

BenchmarkResults present_benchmark(const std::string& json) {
  const Json parsed = Json::parse(json);
  BenchmarkResults results =
      parsed.contains("curve") ? present_curve(parsed) : present_measurements(parsed);
  results.chart.title = parsed.contains("equations")
                            ? fmt::format("{} on {}", counted(parsed.at("equations"), "equation"),
                                          hardware_text(parsed))
                            : hardware_text(parsed);
  for (const std::string note : parsed.value("notes", Json::array())) {
    results.table += fmt::format("Note: {}\n", note);
  }
  return results;
}

}  // namespace qrcuda
