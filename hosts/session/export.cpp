#include "hosts/session/export.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <unordered_set>

#include "core/support/text.hpp"

namespace qrcuda {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const Share& share) {
  return {{"blocks", share.blocks}, {"equations", share.equations}, {"seconds", share.seconds}};
}

Json placement_of(const Report& report) {
  Json placement{{"single_equations", json_of(report.single_equations)},
                 {"cpu", json_of(report.cpu_blocks)},
                 {"gpu", json_of(report.gpu_blocks)}};
  placement["single_equations"]["solved_directly"] = report.solved_directly;
  placement["gpu"].update({{"device", report.device},
                           {"equations_on_cpu", report.cpu_equations_in_gpu_blocks},
                           {"kernels_compiled", report.kernels_compiled},
                           {"kernels_from_cache", report.kernels_from_cache}});
  return placement;
}

}  // namespace

Json json_of(std::span<const NamedValue> values) {
  // Appended directly: an ordered object looks through all its keys for each new one.
  Json::object_t object;
  std::unordered_set<std::string_view> seen;
  object.reserve(values.size());
  for (const NamedValue& value : values) {
    if (seen.insert(value.name).second) object.emplace_back(value.name, value.value);
  }
  return object;
}

Json json_of(std::span<const Finding> findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"kind", finding.kind},
                    {"message", finding.message},
                    {"equations", finding.equations},
                    {"variables", finding.variables}});
  }
  return list;
}

std::string csv_text(std::string_view raw) {
  const std::string text = as_utf8(raw);
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char letter : text) cell.append(letter == '"' ? 2 : 1, letter);
  return cell.find_first_of(",;\"\t\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

std::vector<NamedValue> at_root(std::vector<NamedValue> values, std::span<const double> root) {
  for (NamedValue& value : values) {
    if (value.variable >= 0) value.value = root[value.variable];
  }
  return values;
}

std::string_view status_of(const Report& report) {
  return report.status == Status::Converged && report.is_stale ? "stale" : name_of(report.status);
}

std::string to_json(const Report& report, std::span<const NamedValue> values,
                    OuterSeconds seconds) {
  Json json{{"status", status_of(report)},
            {"stale", report.is_stale},
            {"equations", report.equations},
            {"unknowns", report.unknowns},
            {"forms", report.forms},
            {"blocks", report.blocks},
            {"largest_block", report.largest_block},
            {"levels", report.levels},
            {"iterations", report.iterations},
            {"residual", report.residual},
            {"backend", report.uses_cuda ? "cuda" : "cpu"},
            {"factorizations", report.factorizations},
            {"placement", placement_of(report)},
            {"parallelism",
             {{"threads", report.threads},
              {"simd", report.simd},
              {"widest_level", report.widest_level},
              {"widest_group", report.widest_group}}},
            {"seconds",
             {{"read", seconds.read},
              {"analyse", report.seconds.analyse},
              {"compile", report.seconds.compile},
              {"evaluate", report.seconds.evaluate},
              {"factor", report.seconds.factor},
              {"rescue", report.seconds.rescue},
              {"check", report.seconds.check},
              {"total", seconds.total}}},
            {"notes", report.notes}};
  json["hard_blocks"] = Json::array();
  for (const HardBlock& block : report.hard_blocks) {
    json["hard_blocks"].push_back(
        {{"equation", block.equation}, {"equations", block.equations}, {"method", block.method}});
  }
  std::vector<Finding> diagnosis = report.diagnosis;
  if (status_of(report) == "stale") {
    diagnosis.insert(diagnosis.begin(),
                     {"stale", "The model was changed after the last solve; end with SOLVE."});
  }
  if (!diagnosis.empty()) json["diagnosis"] = json_of(diagnosis);
  json["values"] = json_of(values);
  for (const std::vector<double>& root : report.roots)
    json["roots"].push_back(json_of(at_root({values.begin(), values.end()}, root)));
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_csv(std::span<const NamedValue> values) {
  std::string text = "name,value,units\n";
  for (const NamedValue& value : values) {
    text += fmt::format("{},{},{}\n", csv_text(value.name), value.unit.from_si(value.value),
                        csv_text(value.unit.text));
  }
  return text;
}

}  // namespace qrcuda
