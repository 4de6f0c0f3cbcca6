#include "hosts/sweep/structures.hpp"

#include <fmt/format.h>

#include <map>

#include "hosts/session/summary.hpp"
#include "hosts/sweep/inputs/case_table.hpp"

namespace qrcuda::sweep {
namespace {

using Numbers = std::vector<double>;

// Models are kept for later scenarios while they have no more equations than this in all.
constexpr std::int64_t most_kept_equations = 1'000'000;
// What keeping a model costs apart from its equations, in those.
constexpr std::int64_t equations_for_a_model = 2'000;
constexpr size_t most_notes = 8;

bool is_constant(const NamedValue& input) { return input.variable < 0; }

// One structure, with its base case.
struct Variant {
  std::string title;  // "trays = 20"
  std::unique_ptr<Session> session;
  Report base{.status = Status::Unsupported};
  std::vector<size_t> places;  // Among the sweep's outputs, of those that this structure has.
  std::vector<Index> outputs;
  std::unique_ptr<plugin::Sweep> sweep;  // Null without a base case, or if nothing else varies.
};

// Where a sweep's results go.
struct Results {
  std::span<Status> statuses;
  std::span<Route> routes;
  std::span<double> values;
};

class Structures : public plugin::Sweep {
 public:
  Structures(Session& session, Columns columns, plugin::SweepControls controls,
             const Session::Request* steps)
      : session_(session), columns_(std::move(columns)), controls_(std::move(controls)) {
    if (controls_.wants_sensitivities)
      throw InputError("there are no sensitivities in a sweep that varies a constant");
    if (steps == nullptr) changes_ = session.changes(controls_.base);
    steps_ = steps != nullptr ? *steps : Request{.controls = controls_.base, .saved = &changes_};
    steps_.controls.monitor.on_progress = nullptr;
    status_.chunk = std::ranges::all_of(columns_.inputs, is_constant) ? 1 : 4096;
    status_.is_chained = controls_.is_chained;
  }

  void solve(std::span<const double> inputs, std::span<qrcuda::Status> statuses,
             std::span<Route> routes, std::span<double> results) override {
    std::ranges::fill(statuses, qrcuda::Status::Interrupted);
    std::ranges::fill(results, not_a_number);
    std::map<Numbers, std::vector<size_t>> rows_by_structure;
    for (size_t row = 0; row < statuses.size(); ++row) {
      Numbers structure;
      pick(inputs, row, true, structure);
      rows_by_structure[structure].push_back(row);
    }
    for (const auto& [structure, rows] : rows_by_structure) {
      if (controls_.base.monitor.should_stop && controls_.base.monitor.should_stop()) return;
      solve_rows(variant_of(structure), inputs, rows, {statuses, routes, results});
    }
  }

  Status status() override {
    Status all = status_;
    for (const auto& [structure, variant] : variants_) add_status(variant, all);
    return all;
  }
  std::span<const double> latest_start() override { return {}; }
  void add_start(std::span<const double> /*start*/) override {}

 private:
  using Request = Session::Request;

  // Appends a row's constants, or its other inputs.
  void pick(std::span<const double> inputs, size_t row, bool constants, Numbers& picked) const {
    for (size_t k = 0, width = columns_.inputs.size(); k < width; ++k) {
      if (is_constant(columns_.inputs[k]) == constants) picked.push_back(inputs[row * width + k]);
    }
  }

  void solve_rows(Variant& variant, std::span<const double> inputs, std::span<const size_t> rows,
                  const Results& results) const {
    std::vector<qrcuda::Status> statuses(rows.size(), variant.base.status);
    std::vector<Route> routes(rows.size(), variant.base.route);
    const size_t width = variant.outputs.size();
    Numbers own, values(rows.size() * width);
    for (const size_t row : rows) pick(inputs, row, false, own);
    if (variant.sweep) {
      variant.sweep->solve(own, statuses, routes, values);
    } else {
      for (size_t k = 0; k < values.size(); ++k)
        values[k] = variant.session->model().value(variant.outputs[k % width]);
    }
    for (size_t r = 0; r < rows.size(); ++r) {
      results.statuses[rows[r]] = statuses[r];
      results.routes[rows[r]] = routes[r];
      for (size_t k = 0; k < width; ++k)
        results.values[rows[r] * columns_.outputs.size() + variant.places[k]] =
            values[r * width + k];
    }
  }

  Variant& variant_of(const Numbers& structure) {
    if (const auto found = variants_.find(structure); found != variants_.end())
      return found->second;
    if (kept_equations_ > most_kept_equations) {
      status_ = status();
      variants_.clear();
      kept_equations_ = 0;
    }
    Variant& variant = variants_[structure];
    try {
      open(structure, variant);
    } catch (const InputError& error) {
      variant = {.title = variant.title};
      note(variant, error.what(), status_);
    }
    kept_equations_ += equations_for_a_model + variant.base.equations;
    return variant;
  }

  void open(const Numbers& structure, Variant& variant) {
    const auto [variation, title] = Structure(columns_.inputs, structure);
    variant.title = title;
    variant.session =
        std::make_unique<Session>(session_.model().varied(variation), session_.plugin());
    variant.base = variant.session->run(steps_);
    Report& base = variant.base;
    if (base.status == qrcuda::Status::NoSolve)
      base = variant.session->run({"SOLVE", {}, steps_.controls});
    status_.work += work_of(base);
    if (base.status == qrcuda::Status::Converged) return begin(variant);
    if (base.status == qrcuda::Status::Interrupted) return;
    const std::string fault = base.diagnosis.empty() ? headline(base) : base.diagnosis[0].message;
    if (base.status == qrcuda::Status::MethodFailed) throw InputError(fault);
    note(variant, fault, status_);
  }

  // Names are looked up afresh, as an alias such as the feed tray's may now be of another part.
  void begin(Variant& variant) {
    Model& model = variant.session->model();
    std::vector<NamedValue> inputs;
    for (const NamedValue& input : columns_.inputs) {
      if (!is_constant(input)) add_input(model, input.name, inputs);
    }
    for (size_t k = 0; k < columns_.outputs.size(); ++k) {
      try {
        variant.outputs.push_back(one_variable(model, columns_.outputs[k].name).variable);
        variant.places.push_back(k);
      } catch (const InputError&) {
        add_note("Where a structure lacks a variable, its cell is empty.", status_);
      }
    }
    variant.base.route.folds = 0;  // It is its own base case.
    if (inputs.empty()) return;
    plugin::SweepControls own = controls_;
    own.base = variant.session->completed(steps_.controls);
    own.outputs = variant.outputs;
    own.inputs.clear();
    for (const NamedValue& input : inputs) own.inputs.push_back(input.variable);
    variant.sweep = variant.session->begin_sweep(std::move(own));
  }

  static void add_status(const Variant& variant, Status& all) {
    if (!variant.sweep) return;
    const Status own = variant.sweep->status();
    all.is_on_gpu = all.is_on_gpu || own.is_on_gpu;
    all.solved_alone += own.solved_alone;
    all.work += own.work;
    for (const std::string& text : own.notes) note(variant, text, all);
  }

  static void note(const Variant& variant, std::string_view text, Status& all) {
    add_note(all.notes.size() < most_notes ? fmt::format("With {}: {}", variant.title, text)
                                           : "More structures have such notes.",
             all);
  }

  static void add_note(std::string text, Status& all) {
    if (std::ranges::count(all.notes, text) == 0) all.notes.push_back(std::move(text));
  }

  Session& session_;
  Columns columns_;
  plugin::SweepControls controls_;
  SavedCase changes_;
  Request steps_;
  std::map<Numbers, Variant> variants_;
  std::int64_t kept_equations_ = 0;
  Status status_;  // But for the sweeps of those.
};

}  // namespace

Structure::Structure(std::span<const NamedValue> inputs, std::span<const double> values) {
  for (const NamedValue& input : inputs) {
    if (!is_constant(input)) continue;
    const double value = values[variation.structure.size()];
    // The braces mark it as in SI, whatever the dimension.
    variation.structure.push_back(
        {input.name, fmt::format("{}{}", value, input.unit.dimension.empty() ? "" : " {?}")});
    title +=
        fmt::format("{}{} = {}", title.empty() ? "" : ", ", input.name, input.unit.spell(value, 7));
  }
}

std::unique_ptr<plugin::Sweep> begin_sweep(Session& session, const Columns& columns,
                                           plugin::SweepControls controls,
                                           const Session::Request* steps) {
  if (std::ranges::none_of(columns.inputs, is_constant))
    return session.begin_sweep(std::move(controls));
  return std::make_unique<Structures>(session, columns, std::move(controls), steps);
}

}  // namespace qrcuda::sweep
