#include "tests/readers/fuzz/readers.hpp"

#include "core/support/scratch_folder.hpp"
#include "core/system/point.hpp"
#include "hosts/session/session.hpp"
#include "hosts/session/stored/case_file.hpp"
#include "hosts/sweep/inputs/cases.hpp"
#include "readers/ascend/simulation.hpp"
#include "readers/nl/reader.hpp"

namespace qrcuda::test {
namespace {

const ScratchFolder& reading_folder() {
  static const ScratchFolder folder;
  return folder;
}

bool is_accepted(FunctionRef<void()> read) {
  try {
    read();
    return true;
  } catch (const InputError&) {
    return false;
  }
}

// Touches every index in the system.
void evaluate_all(const System& system, const State& state) {
  const reference::SystemPoint point(system, state.value);
  reference::RowEvaluator evaluator;
  for (Index row = 0; row < system.equation_count; ++row) point.row(row, evaluator);
}

struct IdleHost : ascend::MethodHost {
  void choose_solver(std::string_view /*name*/) override {}
  void set_option(std::string_view /*name*/, std::string_view /*value*/) override {}
  bool solve() override { return true; }
};

std::unique_ptr<Model> open_drum() {
  return open_model(reading_folder().write("drum.a4c", R"(REQUIRE "atoms.a4l";
      MODEL drum; T IS_A temperature; P IS_A pressure; z['a', 'b'] IS_A fraction;
        T.fixed := TRUE; P.fixed := TRUE; z['a'].fixed := TRUE;
      END drum;)"),
                    "");
}

}  // namespace

bool read_as_ascend(std::string_view bytes) {
  return is_accepted([&] {
    ascend::Simulation simulation(reading_folder().write("m.a4c", bytes), "",
                                  {.instances = 2e4, .turns = 5e4, .turns_per_instance = 0});
    IdleHost host;
    for (const std::string& method : simulation.method_names()) {
      simulation.run("--steps", method, &host);
    }
    evaluate_all(simulation.system(), simulation.state());
    simulation.read("*");
    if (simulation.system().equation_count > 0) simulation.equation(0);
  });
}

bool read_as_nl(std::string_view bytes) {
  return is_accepted([&] {
    const nl::Model model = nl::parse("m.nl", bytes);
    evaluate_all(model.system, model.state);
  });
}

bool read_as_case(std::string_view bytes) {
  return is_accepted([&] { apply_case(*open_drum(), parse_case("case.json", bytes)); });
}

bool read_as_csv(std::string_view bytes) {
  // Anew from time to time, as a model keeps every name and unit that it is asked for.
  static std::unique_ptr<Model> model;
  static int uses = 0;
  if (uses++ % 1000 == 0) model = open_drum();
  return is_accepted([&] {
    sweep::Cases cases;
    cases.add_table(*model, "cases.csv", bytes);
    std::vector<double> inputs(cases.count() * cases.inputs().size());
    cases.fill(0, inputs);
  });
}

}  // namespace qrcuda::test
