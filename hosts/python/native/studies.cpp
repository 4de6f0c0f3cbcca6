#include "hosts/python/native/studies.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <nlohmann/json.hpp>

#include "core/support/file.hpp"
#include "hosts/studies/design.hpp"
#include "hosts/studies/fit.hpp"
#include "hosts/studies/uncertainty.hpp"

namespace qrcuda::python {
namespace {

// A variable under the name that the caller gave it, and the same with the ends of its range.
using Column = std::pair<std::string, Index>;
using Ends = std::tuple<Column, std::optional<double>, std::optional<double>>;
using Cells = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

NamedValue named(Host& host, const Column& column) {
  return {column.first, not_a_number, host.model().names().unit(column.second), column.second};
}

std::vector<NamedValue> named(Host& host, const std::vector<Column>& columns) {
  std::vector<NamedValue> all;
  for (const Column& column : columns) all.push_back(named(host, column));
  return all;
}

std::vector<studies::Range> ranges_of(Host& host, const std::vector<Ends>& given) {
  std::vector<studies::Range> ranges;
  for (const auto& [column, lower, upper] : given)
    ranges.push_back({named(host, column), lower, upper});
  return ranges;
}

std::vector<double> numbers_in(const Cells& cells) {
  return {cells.data(), cells.data() + cells.size()};
}

// What every study gives. `data` is the program's JSON.
nb::dict result_of(const Report& report, const std::string& data, const std::string& words) {
  nb::dict result = record_of({report, {.total = report.seconds.total}});
  result["data"] = text(data);
  result["text"] = text(words);
  return result;
}

sweep::CaseTable table_of(Host& host, const std::vector<Column>& inputs, const Cells& numbers,
                          const std::vector<Column>& measured, const Cells& measurements) {
  return {.inputs = named(host, inputs),
          .numbers = numbers_in(numbers),
          .measured = named(host, measured),
          .measurements = numbers_in(measurements),
          .weights = std::vector<double>(measurements.size(), 1)};
}

nb::dict fit(Host& host, const std::vector<Ends>& parameters, sweep::CaseTable experiments,
             plugin::Settings settings) {
  refuse_several_roots(settings);
  std::vector<studies::Range> ranges = ranges_of(host, parameters);
  Session& session = host.session();
  Report base;
  std::optional<studies::Fit> found;
  host.work([&](const Monitor& monitor) {
    const plugin::Controls controls{std::move(settings), monitor};
    const Model::Image start = session.model().image();
    base = session.run({.steps = "SOLVE", .controls = controls});
    // Each experiment has its own inputs, so the model's need have no solution.
    if (base.status != Status::Converged) session.model().restore(start);
    if (base.status != Status::Converged && !depends_on_values(base.status)) return;
    found.emplace(session, controls, std::move(ranges), std::move(experiments));
    if (found->report().status != Status::Converged) session.model().restore(start);
  });
  if (!found) return record_of({base});
  nb::dict result = result_of(found->report(), found->json(), found->text() + found->headline());
  result["computed"] = array(found->result().computed);
  result["picture"] = text(chart::to_svg(found->figure()));
  return result;
}

// The objective is a variable, an equation's residual, or else the model's own.
nb::dict optimize(Host& host, const std::optional<Column>& variable,
                  const std::optional<Column>& equation, bool is_maximized,
                  const std::vector<Ends>& decisions, const std::vector<Ends>& limits,
                  plugin::Settings settings) {
  refuse_several_roots(settings);
  if (const std::string reason = host.model().unsupported(); !reason.empty())
    return record_of({{.status = Status::Unsupported, .diagnosis = {{"unsupported", reason}}}});
  studies::Goal goal = variable   ? studies::Goal{named(host, *variable), is_maximized}
                       : equation ? studies::Goal{{equation->first}, is_maximized, equation->second}
                                  : studies::goal_of(host.model(), "", false);
  goal.decisions = ranges_of(host, decisions);
  goal.limits = ranges_of(host, limits);
  Session& session = host.session();
  std::optional<studies::BestDesign> found;
  host.work([&](const Monitor& monitor) {
    found.emplace(session, plugin::Controls{std::move(settings), monitor}, std::move(goal));
  });
  nb::dict result =
      result_of(found->report(), found->json({}), found->text({}) + found->headline());
  std::vector<Index> bound;
  for (const Binding& binding : found->result().bindings)
    bound.push_back(std::max(binding.term.variable, binding.term.equation));
  result["bound"] = bound;
  result["multipliers"] = found->result().multipliers;
  return result;
}

sweep::Cases samples_of(Host& host, const std::vector<Column>& inputs,
                        const std::vector<std::string>& distributions,
                        std::vector<double> correlations, std::int64_t count, std::uint64_t seed,
                        bool is_sobol) {
  statistics::Sampling sampling{{}, std::move(correlations), seed, is_sobol};
  for (size_t k = 0; k < inputs.size(); ++k) {
    sweep::read_phrase(inputs[k].first + '=' + distributions.at(k), "", [&](auto, auto words) {
      sampling.distributions.push_back(
          sweep::read_distribution(host.model(), inputs[k].second, words));
    });
  }
  sweep::Cases cases;
  cases.add_samples(named(host, inputs), std::move(sampling), count);
  return cases;
}

nb::object drawn(const sweep::Cases& samples) {
  std::vector<double> values(samples.count() * samples.inputs().size());
  samples.fill(0, values);
  return array(std::move(values));
}

class Progress : public sweep::ChunkSink {
 public:
  Progress(sweep::ChunkSink& next, Mailbox& mailbox, const std::optional<nb::callable>& show)
      : next_(next), mailbox_(mailbox), show_(show) {}

  void take(const sweep::Chunk& chunk, const sweep::Cases& cases) override {
    next_.take(chunk, cases);
    if (show_) mailbox_.ask([&] { (*show_)(chunk.first + chunk.statuses.size(), cases.count()); });
  }

 private:
  sweep::ChunkSink& next_;
  Mailbox& mailbox_;
  const std::optional<nb::callable>& show_;
};

nb::dict summarize(Host& host, const sweep::Cases& samples, const std::vector<Column>& outputs,
                   plugin::Settings settings, const std::optional<nb::callable>& show_progress) {
  plugin::SweepControls controls;
  controls.base.settings = std::move(settings);
  for (const NamedValue& input : samples.inputs()) controls.inputs.push_back(input.variable);
  for (const Column& output : outputs) controls.outputs.push_back(output.second);
  const sweep::Columns columns{samples.inputs(), named(host, outputs)};
  studies::Uncertainty uncertainty(samples, columns);
  Progress progress(uncertainty, host.mailbox(), show_progress);
  const auto [base, summary] = host.sweep(std::move(controls), columns, samples, progress);
  if (!summary) return record_of(base);
  nlohmann::ordered_json data = uncertainty.json();
  data["notes"] = summary->notes;
  nb::dict result = result_of(base.report, studies::indented(data), uncertainty.text());
  result["picture"] = text(chart::to_svg(uncertainty.figure()));
  return result;
}

void bind_experiments(nb::module_& module) {
  using sweep::CaseTable;
  nb::class_<CaseTable>(module, "Experiments")
      .def_static("of", table_of)
      .def_static("read",
                  [](Host& host, const std::string& file) {
                    return sweep::read_experiments(host.model(), file, read_file(file));
                  })
      .def("measured",
           [](const CaseTable& table) {
             nb::list columns;
             for (const NamedValue& one : table.measured)
               columns.append(nb::make_tuple(text(one.name), one.variable));
             return columns;
           })
      .def_rw("weights", &CaseTable::weights)
      .def("weigh", &CaseTable::weigh)
      .def("weigh_column",
           [](CaseTable& table, Host& host, size_t column, const std::string& words) {
             studies::add_deviation(host.model(), column, words, table);
           });
}

}  // namespace

void bind_studies(nb::module_& module) {
  bind_experiments(module);
  nb::class_<sweep::Cases>(module, "Samples").def_static("of", samples_of).def("drawn", drawn);
  module.def("fit", fit)
      .def("optimize", optimize, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg())
      .def("summarize", summarize, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace qrcuda::python
