#include "hosts/session/benchmark_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/support/text.hpp"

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

std::string curve_headline(const Json& json) {
  const char* place = json.at("backend") == "cuda" ? "GPU" : "CPU";
  if (json.at("saturation_point") == 1)
    return fmt::format("The saturation point on the {} is 1 vector: two take longer.", place);
  return fmt::format(
      "The saturation point on the {} is {}: they take at most {:.0f}% longer than one.", place,
      counted(json.at("saturation_point"), "vector"), 100 * json.value("tolerance", 0.0));
}

chart::Series series_of(const Json& curve, std::string name, const char* key) {
  chart::Series series{std::move(name)};
  for (const Json& row : curve) series.points.push_back({row.at("vectors"), row.value(key, 0.0)});
  return series;
}

BenchmarkResults present_curve(const Json& json) {
  constexpr const char* in_turn = "one_at_a_time_seconds";
  const Json& curve = json.at("curve");
  const bool is_gpu = json.at("backend") == "cuda";
  const bool has_turns = !curve.empty() && curve.front().contains(in_turn);
  BenchmarkResults results{
      curve_headline(json),
      fmt::format("{:>8}{:>18}{:>12}{:>12}{}\n", "vectors", "evaluation", "per vector", "transfers",
                  has_turns ? "  one at a time" : ""),
      {"",
       {"vectors", true},
       {"seconds", true},
       {series_of(curve, has_turns ? "concurrent" : "evaluation", "seconds")}}};
  if (has_turns) results.chart.series.push_back(series_of(curve, "one at a time", in_turn));
  if (is_gpu) results.chart.series.push_back(series_of(curve, "transfers", "transfer_seconds"));
  for (const Json& row : curve) {
    const double vectors = row.at("vectors");
    results.table += fmt::format("{:>8}  {}{:>12}{:>12}", vectors, timing_text(row),
                                 duration(row.at("seconds").get<double>() / vectors),
                                 is_gpu ? duration(row.value("transfer_seconds", 0.0)) : "none");
    if (has_turns) results.table += fmt::format("{:>15}", duration(row.value(in_turn, 0.0)));
    results.table += '\n';
  }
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
