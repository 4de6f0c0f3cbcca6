#include "session/ascend_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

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
        "qrcuda stands in for QRSlv and CMSlv, not for {}: it does not optimise or integrate",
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
  return {std::move(reading.name), reading.value, std::move(reading.units), reading.factor,
          reading.variable};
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
  AscendModel(const std::filesystem::path& file, const std::string& model_name)
      : simulation_(file, model_name) {}

  std::string name() const override { return simulation_.model_name(); }
  std::vector<std::string> methods() const override { return simulation_.method_names(); }
  std::vector<std::string> models_in_file() const override { return simulation_.models_in_file(); }
  std::vector<std::filesystem::path> files() const override { return simulation_.files(); }
  const System& system() const override { return simulation_.system(); }
  const Names& names() const override { return simulation_; }
  State& state() override { return state_ = simulation_.state(); }
  void commit() override { simulation_.set_values(state_.value); }
  Regions* regions() override { return simulation_.logic().is_empty() ? nullptr : &regions_; }

  std::vector<Finding> run(std::string_view steps, StepHost& host) override {
    const std::string usual =
        fmt::format("{} SOLVE; {}", simulation_.has_method("on_load") ? "on_load;" : "",
                    simulation_.has_method("self_test") ? "self_test" : "");
    QrslvHost qrslv(host, notes_);
    const std::optional<std::string> failure =
        simulation_.run("--steps", steps.empty() ? usual : steps, &qrslv);
    if (!failure) return {};
    return {{"method_failed", *failure}};
  }

  void assign(std::string_view name, std::string_view value) override {
    if (const auto failure =
            simulation_.run("--set", fmt::format("{} := {}", name, value), nullptr)) {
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

  NamedValue value_of(Index variable) const override { return named(simulation_.read(variable)); }
  double unit_factor(Index variable, std::string_view units) override {
    return simulation_.unit_factor(variable, units);
  }

  void set(Index variable, Field field, double number) override {
    using Slots = ascend::Type::SolverSlots;
    switch (field) {
      case Field::Value: return simulation_.set(variable, nullptr, number);
      case Field::Lower: return simulation_.set(variable, &Slots::lower, number);
      case Field::Upper: return simulation_.set(variable, &Slots::upper, number);
      case Field::Fixed: return simulation_.set(variable, &Slots::fixed, number);
    }
  }

  std::string unsupported() const override { return ""; }
  bool has_objective() const override { return simulation_.has_objective(); }
  std::vector<std::string> warnings() const override {
    std::vector<std::string> all = simulation_.warnings();
    all.insert(all.end(), notes_.begin(), notes_.end());
    return all;
  }

 private:
  ascend::Simulation simulation_;
  LogicalRegions regions_{simulation_};
  State state_;
  std::set<std::string> notes_;
};

}  // namespace

std::unique_ptr<Model> open_ascend_model(const std::filesystem::path& file,
                                         const std::string& model_name) {
  return std::make_unique<AscendModel>(file, model_name);
}

}  // namespace qrcuda
