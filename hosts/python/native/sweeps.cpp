#include "hosts/python/native/sweeps.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

namespace qrcuda::python {
namespace {

using Indices = std::vector<Index>;
using Array = nb::ndarray<const double, nb::c_contig, nb::device::cpu>;

// Made by NumPy, which leaves it unfilled and asks for huge pages.
template <class Number>
struct NewArray {
  NewArray(std::int64_t size, const char* type)
      : object(nb::module_::import_("numpy").attr("empty")(size, type)),
        data(nb::cast<nb::ndarray<Number>>(object).data()) {}

  nb::object object;
  Number* data;
};

// A table's inputs are with the caller already, so only a grid's are kept.
class Collector : public sweep::ChunkSink {
 public:
  Collector(std::int64_t count, size_t input_count, size_t result_count,
            FunctionRef<void(std::int64_t)> on_progress)
      : inputs_(count * std::int64_t(input_count), "float64"),
        results_(count * std::int64_t(result_count), "float64"),
        statuses_(count, "uint8"),
        folds_(count, "int16"),
        input_count_(input_count),
        result_count_(result_count),
        on_progress_(on_progress) {}

  void take(const sweep::Chunk& chunk, const sweep::Cases& /*cases*/) override {
    if (input_count_ > 0)
      std::ranges::copy(chunk.inputs, inputs_.data + chunk.first * input_count_);
    std::ranges::transform(chunk.statuses, statuses_.data + chunk.first,
                           [](Status status) { return std::uint8_t(status); });
    std::ranges::transform(chunk.routes, folds_.data + chunk.first,
                           [](const Route& route) { return std::int16_t(route.folds); });
    on_progress_(chunk.first + std::ssize(chunk.statuses));
  }

  double* place_of_results(std::int64_t first) override {
    return results_.data + first * result_count_;
  }

  nb::tuple finish(const sweep::Summary& summary) const {
    nb::list notes;
    for (const std::string& note : summary.notes) notes.append(text(note));
    const auto done = [&](const nb::object& all, size_t each) {
      return nb::object(all[nb::slice(Py_ssize_t(summary.finished * each))]);
    };
    return nb::make_tuple(done(inputs_.object, input_count_), done(statuses_.object, 1),
                          done(results_.object, result_count_), done(folds_.object, 1), notes);
  }

 private:
  NewArray<double> inputs_, results_;
  NewArray<std::uint8_t> statuses_;
  NewArray<std::int16_t> folds_;
  size_t input_count_, result_count_;
  FunctionRef<void(std::int64_t)> on_progress_;
};

// `values` has the sides of a grid, or else one table with a row for each scenario.
sweep::Cases cases_of(const Indices& inputs, const std::vector<Array>& values, bool is_grid) {
  const auto numbers = [&](size_t k) {
    return std::span(values.at(k).data(), values.at(k).size());
  };
  std::vector<NamedValue> columns;
  for (const Index v : inputs) columns.push_back({.variable = v});
  sweep::Cases cases;
  for (size_t k = 0; is_grid && k < inputs.size(); ++k)
    cases.add_side(columns[k], {numbers(k).begin(), numbers(k).end()});
  if (!is_grid) cases.borrow_table(std::move(columns), numbers(0));
  return cases;
}

// Only a sweep that varies a constant goes by names: those of the inputs, and then the outputs.
sweep::Columns columns_named(Model& model, const std::vector<std::string>& names, size_t inputs) {
  sweep::Columns columns;
  for (size_t k = 0; k < names.size(); ++k) {
    NamedValue value = model.values(names[k]).at(0);
    (k < inputs ? columns.inputs : columns.outputs).push_back(std::move(value));
  }
  return columns;
}

nb::tuple run_sweep(Host& host, const Indices& inputs, const std::vector<Array>& values,
                    bool is_grid, Indices outputs, bool wants_sensitivities, bool is_chained,
                    plugin::Settings settings, const std::optional<nb::callable>& progress,
                    const std::vector<std::string>& names) {
  plugin::SweepControls controls;
  controls.base.settings = std::move(settings);
  controls.inputs = inputs;
  controls.outputs = std::move(outputs);
  controls.wants_sensitivities = wants_sensitivities;
  controls.is_chained = is_chained;
  const sweep::Cases cases = cases_of(inputs, values, is_grid);
  const auto on_progress = [&](std::int64_t done) {
    if (progress) host.mailbox().ask([&] { (*progress)(done, cases.count()); });
  };
  Collector rows(cases.count(), is_grid ? inputs.size() : 0, controls.result_count(), on_progress);
  const auto [base, summary] = host.sweep(
      std::move(controls), columns_named(host.model(), names, inputs.size()), cases, rows);
  return nb::make_tuple(record_of(base), summary ? nb::object(rows.finish(*summary)) : nb::none());
}

// By name. There may be thousands, and all are a sweep's outputs by default.
nb::dict free_variables(Host& host) {
  nb::dict numbers;
  const std::vector<NamedValue> values = host.model().values("*");
  const Flags& fixed = host.model().state().fixed;
  for (const NamedValue& value : values) {
    if (value.variable >= 0 && fixed[value.variable] == 0)
      numbers[text(value.name)] = value.variable;
  }
  return numbers;
}

bool is_fixed(Host& host, Index variable) { return host.model().is_fixed(variable); }

nb::tuple follow(Host& host, Index input, double from, double to, int least_points, Indices outputs,
                 plugin::Settings settings) {
  auto [start, tracing] =
      host.follow(std::move(settings), {input, from, to, least_points, std::move(outputs)});
  std::vector<std::int32_t> statuses;
  for (const Status status : tracing.statuses)
    statuses.push_back(static_cast<std::int32_t>(status));
  return nb::make_tuple(record_of(start), array(std::move(tracing.inputs)),
                        array(std::move(statuses)), array(std::move(tracing.outputs)),
                        array(std::move(tracing.is_fold)));
}

}  // namespace

void bind_sweeps(nb::class_<Host>& host) {
  host.def("sweep", run_sweep, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg().none(), nb::arg())
      .def("follow", follow)
      .def("free_variables", free_variables)
      .def("is_fixed", is_fixed);
}

}  // namespace qrcuda::python
