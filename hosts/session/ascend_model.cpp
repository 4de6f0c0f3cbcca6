#include "hosts/session/ascend_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/system/structure/schedule.hpp"
#include "hosts/session/stored/preferred_units.hpp"
#include "plugin/host/qrslv_options.hpp"
#include "readers/ascend/simulation.hpp"

namespace qrcuda {
namespace {

// Lets models that were written for QRSlv choose and tune our solver.
class QrslvHost : public ascend::MethodHost {
 public:
  QrslvHost(StepHost& host, std::set<std::string>& notes) : host_(host), notes_(notes) {}

  void choose_solver(std::string_view name) override {
    if (name == "QRSlv" || name == "CMSlv" || name == "QRCUDA") return;
    throw InputError(fmt::format(
        "qrcuda stands in for QRSlv and CMSlv, not for {}: it does not integrate, and it "
        "optimises by `qrcuda optimize`",
        name));
  }

  void set_option(std::string_view name, std::string_view value) override {
    const plugin::Meaning meaning = plugin::translate_qrslv_option(name, value);
    if (meaning.setting) host_.set_option(meaning.setting->first, meaning.setting->second);
    if (!meaning.note.empty()) notes_.insert(meaning.note);
  }

  bool solve() override { return host_.solve(); }

 private:
  StepHost& host_;
  std::set<std::string>& notes_;
};

NamedValue named(ascend::Reading reading) {
  return {std::move(reading.name), reading.value, std::move(reading.unit), reading.variable};
}

// "2 {bar}" for "2 bar". Anything else is an expression already.
std::string with_braces(std::string_view value) {
  const auto [number, units] = Quantity(value);
  const bool is_word = !units.empty() && (std::isalpha(static_cast<unsigned char>(units[0])) != 0 ||
                                          units.starts_with("°"));
  if (!is_word || value.find('{') != std::string_view::npos) return std::string(value);
  return fmt::format("{} {{{}}}", number, units);
}

void add_given(const Structural& given, bool is_optional, ascend::Surroundings& surroundings) {
  std::erase_if(surroundings.structure,
                [&](const ascend::Given& old) { return old.name == given.name; });
  surroundings.structure.push_back(
      {given.name, with_braces(given.value), given.value, is_optional});
}

void add_variation(const Variation& variation, ascend::Surroundings& surroundings) {
  for (const Structural& given : variation.structure) add_given(given, false, surroundings);
  for (const std::string& output : variation.outputs) {
    if (std::ranges::count(surroundings.outputs, output) == 0)
      surroundings.outputs.push_back(output);
  }
}

class LogicalRegions : public Regions {
 public:
  explicit LogicalRegions(ascend::Simulation& simulation)
      : simulation_(simulation), logic_(simulation.logic()) {}

  Flags region() const override { return logic_.region(); }
  void set_region(const Flags& region) override { logic_.set_region(region); }
  bool is_fixed(size_t boolean) const override { return logic_.is_fixed(boolean); }
  void settle() override { logic_.settle(simulation_.logical_relations()); }

  std::vector<std::string> denied() override {
    std::vector<std::string> names;
    for (const ascend::Logic::Relation* relation : simulation_.logical_relations()) {
      if (logic_.holds(*relation)) continue;
      const SourcePosition place = relation->statement->position.resolved();
      names.push_back(fmt::format("{} ({}:{})", simulation_.name_of(*relation),
                                  std::filesystem::path(place.file).filename().string(),
                                  place.line));
    }
    return names;
  }

 private:
  ascend::Simulation& simulation_;
  ascend::Logic& logic_;
};

class AscendModel : public Model {
 public:
  AscendModel(const std::filesystem::path& file, const std::string& model_name,
              ascend::Surroundings surroundings)
      : surroundings_(std::move(surroundings)),
        simulation_(file, model_name, ascend::Allowance::from_environment(), surroundings_) {
    try {
      prefer_units(read_preferred_units());
    } catch (const InputError& error) {
      notes_.insert(fmt::format("No units are preferred, because of {}", error.what()));
    }
  }

  std::string name() const override { return simulation_.model_name(); }
  std::vector<std::string> methods() const override { return simulation_.method_names(); }
  std::vector<std::string> models_in_file() const override { return simulation_.models_in_file(); }
  std::vector<std::filesystem::path> files() const override { return simulation_.files(); }

  std::vector<Structural> structure() const override {
    std::vector<Structural> all;
    for (auto& [name, value] : simulation_.constants())
      all.push_back({std::move(name), std::move(value)});
    return all;
  }
  Variation variation() override {
    Variation own{.outputs = surroundings_.outputs};
    for (const ascend::Given& given : surroundings_.structure) {
      if (is_structural(given.name)) own.structure.push_back({given.name, given.word});
    }
    return own;
  }
  bool is_structural(std::string_view name) override { return simulation_.is_constant(name); }
  std::unique_ptr<Model> varied(const Variation& variation) const override {
    ascend::Surroundings surroundings = surroundings_;
    surroundings.contents = simulation_.contents();
    add_variation(variation, surroundings);
    return std::make_unique<AscendModel>(files().front(), name(), std::move(surroundings));
  }

  const System& system() const override { return simulation_.system(); }
  const Names& names() const override { return simulation_; }
  State& state() override { return state_ = simulation_.state(); }
  void commit() override { simulation_.set_values(state_.value); }
  Regions* regions() override { return simulation_.logic().is_empty() ? nullptr : &regions_; }

  std::vector<Finding> run(std::string_view steps, StepHost& host) override {
    QrslvHost qrslv(host, notes_);
    const std::optional<std::string> failure = simulation_.run("--steps", steps, &qrslv);
    if (!failure) return {};
    return {{"method_failed", *failure}};
  }

  void assign(std::string_view name, std::string_view value) override {
    if (const auto failure =
            simulation_.run("--set", fmt::format("{} := {}", name, with_braces(value)), nullptr)) {
      throw InputError(*failure);
    }
  }

  std::vector<NamedValue> values(std::string_view pattern) override {
    std::vector<NamedValue> values;
    for (ascend::Reading& reading : simulation_.read(pattern)) {
      values.push_back(named(std::move(reading)));
    }
    if (values.empty() && pattern != "*") {
      throw InputError(fmt::format("no variable matches {}", pattern));
    }
    return values;
  }

  Unit parse_unit(Index v, std::string_view units) override {
    return display_.typed(simulation_.ref_of(v), units, [&] { return simulation_.variable(v); });
  }
  Unit parse_constant_unit(std::string_view name, std::string_view units) override {
    return display_.typed(simulation_.ref_of_constant(name), units,
                          [&] { return std::string(name); });
  }
  bool accepts_dimension(Index v, const std::string& units) override {
    return simulation_.ref_of(v).value().dimension == ascend::any_dimension ||
           simulation_.unit(v).dimension == units;
  }
  std::string assigned_units(Index v) override { return display_.assigned(simulation_.ref_of(v)); }
  void assign_units(Index v, std::string_view units) override {
    display_.assign(simulation_.ref_of(v), units, [&] { return simulation_.variable(v); });
  }
  void prefer_units(std::span<const std::string> units) final {
    for (std::string& fault : display_.prefer(units)) notes_.insert(std::move(fault));
  }

  bool is_fixed(Index v) override { return simulation_.is_fixed(v); }
  double value(Index v) override {
    const ascend::Value value = simulation_.ref_of(v).value();
    return value.is_defined() ? value.number() : not_a_number;
  }

  void set(Index variable, Field field, double number) override {
    using Slots = ascend::Type::SolverSlots;
    switch (field) {
      case Field::Value: return simulation_.set(variable, nullptr, number);
      case Field::Lower: return simulation_.set(variable, &Slots::lower, number);
      case Field::Upper: return simulation_.set(variable, &Slots::upper, number);
      case Field::Fixed: return simulation_.set(variable, &Slots::fixed, number);
      case Field::Nominal: return simulation_.set(variable, &Slots::nominal, number);
    }
  }

  bool is_solver_variable(Index v) const override { return simulation_.is_solver_variable(v); }
  bool is_included(Index equation) const override { return simulation_.is_included(equation); }
  void set_included(Index e, bool is_wanted) override { simulation_.include(e, is_wanted); }
  std::vector<Switch> switches() override {
    return simulation_.assignables().switches(simulation_.naming());
  }
  std::vector<std::string> set_switches(std::span<const Switch> switches) override {
    return simulation_.assignables().set_switches(switches, simulation_.naming());
  }
  Image image() override { return simulation_.assignables().image(); }
  void restore(const Image& image) override { simulation_.assignables().restore(image); }

  std::string unsupported() const override { return ""; }
  bool has_derivatives() override { return simulation_.has_derivatives(); }
  bool has_objective() const override { return !simulation_.objectives().empty(); }
  std::optional<Objective> objective() override {
    const auto found = simulation_.objectives();
    if (found.empty()) return std::nullopt;
    const auto name = [&](size_t k) { return simulation_.naming().of(*found[k]->label); };
    if (found.size() > 1) {
      throw InputError(found[1]->statement->position.resolved(),
                       fmt::format("{0} and {1} are both objectives; leave one out, as with "
                                   "{1}.included := FALSE",
                                   name(0), name(1)));
    }
    return Objective{found[0]->value, found[0]->statement->is_maximized, name(0)};
  }
  std::vector<Index> objective_variables() const override {
    std::vector<Index> all;
    for (const auto* objective : simulation_.objectives())
      all.insert(all.end(), objective->variables.begin(), objective->variables.end());
    return all;
  }
  std::vector<Index> inconsistent_equations() const override {
    return simulation_.inconsistent_equations();
  }
  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = simulation_.warnings();
    all.insert(all.end(), notes_.begin(), notes_.end());
    return all;
  }

 private:
  ascend::Surroundings surroundings_;
  ascend::Simulation simulation_;
  LogicalRegions regions_{simulation_};
  ascend::DisplayUnits& display_ = simulation_.display_units();
  State state_;
  std::set<std::string> notes_;
};

}  // namespace

std::unique_ptr<Model> open_ascend_model(const std::filesystem::path& file,
                                         const std::string& model_name,
                                         const AscendOptions& options) {
  ascend::Surroundings surroundings{.functions = options.functions};
  for (const Structural& setting : options.settings) add_given(setting, true, surroundings);
  add_variation(options.variation, surroundings);
  return std::make_unique<AscendModel>(file, model_name, std::move(surroundings));
}

}  // namespace qrcuda
