#include "plugin/host/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/system/table.hpp"
#include "plugin/boundary.hpp"
#include "plugin/report_record.hpp"

namespace qrcuda::plugin {
namespace {

static_assert(sizeof(Node) == sizeof(qrcuda_node) &&
              sizeof(Inequality) == sizeof(qrcuda_inequality));

int32_t evaluate_row(void* user, const double* slots, double* residual, double* slopes,
                     qrcuda_message* why) {
  const Form& form = *static_cast<const Form*>(user);
  const size_t variables = form.variable_slots;
  return caught(why, [&] {
    std::string fault;
    *residual = form.callback->evaluate({slots, variables + form.constant_slots},
                                        {slopes, slopes == nullptr ? 0 : variables}, &fault);
    if (!fault.empty()) throw InputError(fault);
  });
}

void evaluate_tile(void* user, int32_t count, const double* slots, double* residuals,
                   double* slopes) {
  const Form& form = *static_cast<const Form*>(user);
  const size_t rows = count, variables = form.variable_slots;
  const int32_t outcome = caught(nullptr, [&] {
    form.callback->evaluate_tile({slots, rows * (variables + form.constant_slots)},
                                 {residuals, rows},
                                 {slopes, slopes == nullptr ? 0 : rows * variables});
  });
  if (outcome != QRCUDA_OK) std::fill_n(residuals, rows, not_a_number);
}

std::vector<qrcuda_table> table_records(const System& system) {
  std::vector<qrcuda_table> records;
  if (!system.tables) return records;
  for (const Table& table : system.tables->list) {
    records.push_back({sizeof(qrcuda_table), count_of(table.first_knots),
                       count_of(table.second_knots), table.first_knots.data(),
                       table.second_knots.data(), table.values.data(), table.is_cubic ? 1 : 0});
  }
  return records;
}

qrcuda_form record_of(const Form& form) {
  return {.size = sizeof(qrcuda_form),
          .node_count = count_of(form.nodes),
          .shared_count = count_of(form.shared),
          .nodes = reinterpret_cast<const qrcuda_node*>(form.nodes.data()),
          .shared = form.shared.data(),
          .callback = form.callback ? evaluate_row : nullptr,
          .user = const_cast<Form*>(&form),
          .row_count = form.instance_count(),
          .variable_slots = form.variable_slots,
          .constant_slots = form.constant_slots,
          .rows = form.rows.data(),
          .variables = form.variables.data(),
          .constants = form.constants.data(),
          .tile_callback = form.callback ? evaluate_tile : nullptr};
}

void on_progress(void* user, const qrcuda_progress* now) {
  caught(nullptr, [&] {
    const bool has_values = has_member(*now, &qrcuda_progress::values);
    static_cast<const Monitor*>(user)->on_progress({now->rows_solved, now->rows, now->iteration,
                                                    now->residual, now->on_gpu != 0,
                                                    has_values ? now->values : nullptr});
  });
}

int32_t should_stop(void* user) { return static_cast<const Monitor*>(user)->should_stop() ? 1 : 0; }

}  // namespace

RequestRecord::RequestRecord(State& state, const Controls& controls) {
  for (const auto& [key, value] : controls.settings)
    settings_.push_back({key.c_str(), value.c_str()});
  record_ = {.size = sizeof record_,
             .values = state.value.data(),
             .lower = state.lower.data(),
             .upper = state.upper.data(),
             .nominal = state.nominal.data(),
             .fixed = state.fixed.data(),
             .included = state.included.data(),
             .equation_nominal = state.equation_nominal.data(),
             .flags = (controls.diagnose ? QRCUDA_DIAGNOSE : 0) |
                      (controls.list_blocks ? QRCUDA_LIST_BLOCKS : 0) |
                      (controls.monitor.wants_values ? QRCUDA_SHOW_VALUES : 0),
             .setting_count = count_of(settings_),
             .settings = settings_.data(),
             .on_progress = controls.monitor.on_progress ? on_progress : nullptr,
             .should_stop = controls.monitor.should_stop ? should_stop : nullptr,
             .user = const_cast<Monitor*>(&controls.monitor)};
}

Solver::Solver(Plugin plugin, const System& system, const Names& names)
    : plugin_(std::move(plugin)), names_(names) {
  std::vector<qrcuda_form> forms(system.forms.size());
  std::ranges::transform(system.forms, forms.begin(), record_of);
  const std::vector<qrcuda_table> tables = table_records(system);
  const qrcuda_system record{
      .size = sizeof record,
      .variable_count = system.variable_count,
      .equation_count = system.equation_count,
      .intermediate_count = system.intermediate_count(),
      .form_count = count_of(forms),
      .inequality_count = count_of(system.inequalities),
      .forms = forms.data(),
      .inequalities = reinterpret_cast<const qrcuda_inequality*>(system.inequalities.data()),
      .describe = describe,
      .user = this,
      .units_of = units_of,
      .table_count = count_of(tables),
      .tables = tables.data()};
  checked([&](auto* why) { return table().open(&record, &handle_, why); });
}

Report Solver::solve(State& state, const Controls& controls) {
  const RequestRecord request(state, controls);
  const qrcuda_report* report = nullptr;
  checked([&](auto* why) { return table().solve(handle_, request.get(), &report, why); });
  return read_report(report, names_, count_of(state.value));
}

SparseRows Solver::linearize(State& state) {
  if (!has_member(table(), &qrcuda_plugin::linearize) || table().linearize == nullptr)
    throw InputError(fmt::format("{} gives no Jacobian", plugin_.name()));
  const Controls none;
  const RequestRecord request(state, none);
  const qrcuda_linearization* result = nullptr;
  checked([&](auto* why) { return table().linearize(handle_, request.get(), &result, why); });
  const qrcuda_linearization& at = sized(result, "the linearization");
  const auto copy = [](const auto* items, int32_t count) {
    return std::vector(items, items + count);
  };
  const int32_t entries = at.row_start[at.row_count];
  return {copy(at.equations, at.row_count), copy(at.residuals, at.row_count),
          copy(at.row_start, at.row_count + 1), copy(at.columns, entries),
          copy(at.jacobian, entries)};
}

Tracing Solver::follow(State state, const Controls& controls, const Following& following) {
  if (!has_member(table(), &qrcuda_plugin::follow) || table().follow == nullptr)
    throw InputError(fmt::format("{} cannot follow a curve", plugin_.name()));
  const RequestRecord base(state, controls);
  const qrcuda_follow_request request{sizeof request,
                                      base.get(),
                                      following.input,
                                      following.least_points,
                                      following.from,
                                      following.to,
                                      count_of(following.outputs),
                                      following.outputs.data()};
  const qrcuda_curve* result = nullptr;
  checked([&](auto* why) { return table().follow(handle_, &request, &result, why); });
  const qrcuda_curve& curve = sized(result, "the curve");
  const auto copy = [&](const auto* items, size_t each) {
    const auto all = array_of(items, std::int64_t(each) * curve.point_count, "the curve");
    return std::vector(all.begin(), all.end());
  };
  Tracing tracing{read_report(curve.report, names_, count_of(state.value)),
                  copy(curve.inputs, 1),
                  {},
                  copy(curve.is_fold, 1),
                  copy(curve.outputs, following.outputs.size())};
  for (const int32_t status : copy(curve.statuses, 1))
    tracing.statuses.push_back(read_status(status));
  return tracing;
}

std::string Solver::measure(const std::string& benchmark, State& state, const Controls& controls) {
  if (table().measure == nullptr) {
    throw InputError(fmt::format("{} has no {} benchmark", plugin_.name(), benchmark));
  }
  const RequestRecord request(state, controls);
  const char* json = nullptr;
  checked([&](auto* why) {
    return table().measure(handle_, request.get(), benchmark.c_str(), &json, why);
  });
  return text_of(json);
}

qrcuda_units Solver::units_of(void* user, int32_t variable) {
  Solver& self = *static_cast<Solver*>(user);
  Unit unit;
  caught(nullptr, [&] { unit = self.names_.unit(variable); });
  self.description_ = std::move(unit.text);
  return {self.description_.c_str(), unit.factor, unit.offset};
}

const char* Solver::describe(void* user, int32_t what, int32_t index) {
  Solver& self = *static_cast<Solver*>(user);
  self.description_.clear();
  caught(nullptr, [&] {
    const Names& names = self.names_;
    switch (what) {
      case QRCUDA_VARIABLE_NAME: self.description_ = names.variable(index); break;
      case QRCUDA_EQUATION_NAME: self.description_ = names.equation(index); break;
      case QRCUDA_EQUATION_UNITS: self.description_ = names.dimension_fault(index); break;
      case QRCUDA_EQUATION_PLACE:
        if (const auto position = names.position(index)) self.description_ = to_string(*position);
        break;
      default: break;
    }
  });
  return self.description_.c_str();
}

}  // namespace qrcuda::plugin
