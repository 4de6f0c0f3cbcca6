#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/support/scratch_folder.hpp"
#include "core/support/text.hpp"
#include "gui/document/resources.hpp"
#include "tests/catch.hpp"
#include "tests/gui/driver.hpp"

namespace qrcuda::test {

TEST_CASE("open, browse, edit with units, run a method and solve") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank));
  CHECK_THAT(user.text_of("freedom"), mentions("0 degrees of freedom: 1 equation"));
  auto& tree = user.find<gui::Table>("variables");
  REQUIRE(tree.rows().size() == 3);
  tree.activated.emit(tree.rows()[1]);
  user.wait();
  CHECK_THAT(user.text_of("variables"), mentions("|level|50|cm|"));

  user.click("solve");
  CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
  CHECK(user.value_of("share") == "0.25");
  user.select_variable("inner.level");
  user.enter("Value", "1 m");
  CHECK(user.value_of("inner.level") == "1");
  CHECK_THAT(user.text_of("verdict"), mentions("Changed since the last solve"));
  user.enter("Value", "3 K");
  CHECK_THAT(user.text_of("message"), mentions("cannot be given in K"));
  user.enter("statement", "depth := 3");
  CHECK_THAT(user.text_of("message"), mentions("wrong dimension") && !mentions("--steps"));
  user.choose("Method", "deepen");
  user.click("run method");
  user.click("solve");
  CHECK(user.value_of("share") == "0.2");

  user.document.export_values(folder.path() / "values.csv");
  user.wait();
  CHECK_THAT(read_file(folder.path() / "values.csv"), mentions("inner.level,1,m"));
}

TEST_CASE("the degrees of freedom follow every edit") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank));
  user.select_variable("depth");
  user.click("fixed toggle");
  CHECK_THAT(user.text_of("freedom"), mentions("1 degree of freedom"));
  CHECK_THAT(user.text_of("diagnosis"), mentions("under-specified"));
  user.enter("statement", "FIX share := 0.5");
  CHECK_THAT(user.text_of("freedom"), mentions("0 degrees"));
  user.click("solve");
  CHECK(user.value_of("depth") == "1");
}

TEST_CASE("a failure's diagnosis leads to the equation and the variable, and can be undone") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank));
  user.click("solve");
  user.enter("statement", "inner.level := 6 {m}");
  user.click("solve");
  CHECK_THAT(user.text_of("verdict"), mentions("infeasible"));
  CHECK_THAT(user.text_of("diagnosis"), mentions("share is forced to 3"));
  user.turn_to("Blocks");
  CHECK_THAT(user.text_of("blocks"), mentions("failed"));
  user.click("equation link");
  CHECK(user.text_of("formula") == "inner.level = share * depth|");
  user.press(*user.find_all("variable link").back());
  user.wait();
  CHECK(user.find<Gtk::Entry>("Value").get_text().raw() == "2");
  CHECK(user.value_of("share") != "0.25");
  user.click("restore");
  CHECK(user.value_of("share") == "0.25");
}

TEST_CASE("the bottom panel is one line unless it has more to show") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank));
  user.click("solve");
  const int closed = user.find_any("outcome").get_height();
  CHECK(closed < 40);
  user.enter("statement", "FREE depth");
  CHECK(user.find_any("outcome").get_height() > 150);
  dynamic_cast<Gtk::Paned&>(*user.find_any("outcome").get_parent()).set_position(400);
  user.click("Fix depth");
  CHECK(user.find_any("outcome").get_height() == closed);
  user.click("show convergence");
  CHECK(user.find_any("convergence").get_height() > 100);
}

TEST_CASE("Diagnose examines a model, and changes no value") {
  Driver user;
  user.open(models / "recycle.a4c");
  const std::vector<double> before = user.document.snapshot->state.value;
  user.choose_in_menu("diagnose");
  CHECK_THAT(user.text_of("verdict"), mentions("Diagnosis: it solves"));
  CHECK_THAT(user.text_of("diagnosis"), mentions("Condition estimate"));
  CHECK_FALSE(user.document.is_solved());
  user.enter("statement", ";");
  CHECK(user.document.snapshot->state.value == before);
  CHECK_FALSE(user.document.is_modified());
}

TEST_CASE("the start page opens an example, and then lists it as recent") {
  Driver user;
  CHECK_THAT(user.text_of("example flash"), mentions("flash drum, with Raoult's law.|"));
  user.click("example flash");
  CHECK(user.value_of("P") == "1");
  user.open(models / "reactor.a4c");
  user.turn_to("Start");
  user.click("recent flash.a4c");
  CHECK(user.page() == "Variables");
  CHECK(user.document.outline->name == "flash");
}

TEST_CASE("Help shows the manual, and follows its links") {
  Driver user;
  user.choose_in_menu("help-gui");
  user.wait_until([&] { return !user.find_all("help page").empty(); });
  CHECK_THAT(user.text_of("help page"), mentions("The window|") && mentions("|F5|Solves.|"));
  user.follow_link(*user.find_any("help page").get_first_child(), "cases.md#the-file");
  CHECK_THAT(user.text_of("help page"), mentions("Saved cases|"));
  user.click("help back");
  CHECK_THAT(user.text_of("help page"), mentions("The window|"));
}

TEST_CASE("every page of the manual makes valid markup") {
  const Toolkit toolkit;
  for (const auto& page : std::filesystem::directory_iterator(gui::manual_folder())) {
    if (page.path().extension() != ".md") continue;
    for (const gui::Passage& passage : gui::read_markdown(read_file(page.path()))) {
      if (passage.kind == gui::Passage::Kind::Code) continue;
      const std::string markup = gui::inline_markup(passage.lines.back());
      Gtk::Label label;
      label.set_markup(markup);
      INFO(markup);
      CHECK_FALSE(label.get_text().empty());
    }
  }
  CHECK(gui::inline_markup("`a<b*c` *d* [`e`](f.md)") ==
        R"(<tt>a&lt;b*c</tt> <i>d</i> <a href="f.md"><tt>e</tt></a>)");
  CHECK(gui::table_cells(R"(| a\|b | |)") == std::vector<std::string>{"a|b", ""});
}

TEST_CASE("the user steps through a reactor's steady states") {
  Driver user;
  user.open(models / "reactor.a4c");
  user.click("parameters");
  user.type("roots", "3");
  user.click("close");
  user.click("solve");
  std::set<long> temperatures;
  for (int k = 1; k <= 3; ++k) {
    CHECK_THAT(user.text_of("next root"), mentions(fmt::format("Root {} of 3", k)));
    CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
    temperatures.insert(std::lround(std::stod(user.value_of("T"))));
    user.click("next root");
  }
  CHECK(temperatures == std::set<long>{324, 350, 370});
}

TEST_CASE("a long solve shows its progress, and stops when told to") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("m.a4c", R"(REQUIRE "atoms.a4l";
    MODEL m; x[0..299] IS_A solver_var;
      FOR k IN [0..298] CREATE x[k]^2 + x[k + 1]^2 = -1; END FOR; x[299]^2 + x[0]^2 = -1;
    END m;)"));
  user.click("parameters");
  user.type("effort", "lots");
  CHECK_THAT(user.text_of("parameter fault"), mentions("must be a number"));
  user.type("effort", "1e6");
  user.click("close");
  user.press(user.find_any("solve"));
  user.wait_until([&] { return !user.find_all("convergence").empty(); });
  user.wait_until([&] {
    const chart::Figure& shown = user.find<gui::ChartView>("convergence").figure();
    return !shown.empty() && shown[0].series[0].points.size() > 3;
  });
  CHECK_FALSE(user.find_any("solve").is_sensitive());
  user.click("stop");
  CHECK_THAT(user.text_of("verdict"), mentions("interrupted"));
}

TEST_CASE("a load error shows its line, and a changed file can be reloaded") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", "MODEL tank;\n  x IS_A nonsense;\nEND tank;\n"));
  CHECK_THAT(user.text_of("diagnosis"), mentions("tank.a4c:2:") && mentions("x IS_A nonsense;"));
  folder.write("tank.a4c", tank);
  user.wait_until([&] { return !user.find_all("reload").empty(); });
  user.click("reload");
  CHECK(user.value_of("depth") == "2");
  user.open(folder.write("bad.nl", "g3 1 1 0\n one two\n"));
  CHECK_THAT(user.text_of("diagnosis"), mentions("bad.nl:2:") && mentions("|  one two"));
}

TEST_CASE("after choosing a broken model, another can be chosen") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank + "MODEL leak; x IS_A nonsense; END leak;"));
  user.choose("Model", "leak");
  CHECK_THAT(user.text_of("diagnosis"), mentions("no type nonsense"));
  user.choose("Model", "tank");
  CHECK(user.value_of("depth") == "2");
}

TEST_CASE("another model of the file, its blocks, and a sweep") {
  Driver user;
  user.open(models / "column.a4c");
  user.choose("Model", "mw_column");
  user.click("solve");
  user.turn_to("Blocks");
  CHECK_THAT(user.text_of("block summary"), mentions("levels") && mentions("GPU: not used"));
  user.click("zoom in");
  user.select_variable("reflux_ratio");
  user.click("sweep this");
  user.type("sweep outputs", "at[0].T, at[13].T");
  user.click("run sweep");
  CHECK_THAT(user.text_of("sweep result"), mentions("101 of 101 scenarios converged"));
  CHECK(user.find<gui::ChartView>("sweep chart").figure().at(0).series.at(1).points.at(50).y ==
        Approx(352.012431));
}

TEST_CASE("a curve is followed round its folds, and a sweep's row is loaded by its path") {
  Driver user;
  user.open(models / "reactor.a4c");
  user.turn_to("Curve");
  user.type("curve input", "T_coolant");
  user.type("curve from", "290");
  user.type("curve to", "310");
  user.enter("curve outputs", "T, conversion");
  CHECK_THAT(user.text_of("curve result"), mentions("2 folds") && mentions("303.2291 K"));
  CHECK(user.find<gui::ChartView>("curve chart").figure().at(0).folds.at(1).x ==
        Approx(298.0805779));
  user.turn_to("Sweep");
  user.type("sweep input", "T_coolant");
  user.type("sweep from", "302, 304");
  user.enter("sweep outputs", "T");
  user.wait_until(
      [&] { return user.text_of("sweep rows").find("past 2 folds") != std::string::npos; });
  user.find<gui::Table>("sweep rows").selected.emit(1);
  user.wait();
  CHECK(user.document.snapshot->state.value[user.document.outline->find_variable("T")] > 370);
}

TEST_CASE("without a GPU, the device panel says why and the CUDA choices are greyed out") {
  Driver user;
  user.open(models / "nl" / "flash.nl");
  user.turn_to("Devices");
  CHECK_THAT(user.text_of("devices"), mentions("No GPU is available|") &&
                                          mentions("The reason: ") &&
                                          mentions("This CPU will be used"));
  const std::vector<Gtk::Widget*> buttons = user.find_all("benchmark");
  CHECK_FALSE(buttons.at(0)->is_sensitive());
  user.press(*buttons.at(1));
  user.wait();
  CHECK_THAT(user.text_of("saturation result"), mentions("on the CPU"));
  user.click("parameters");
  CHECK(user.find_any("backend=cpu").is_sensitive());
  CHECK_FALSE(user.find_any("backend=cuda").is_sensitive());
  CHECK_FALSE(user.find_any("gpu_device").is_sensitive());
}

TEST_CASE("a plugin with two devices gets its own panel and parameters") {
  Driver user;
  user.open(models / "flash.a4c");
  user.choose("Solver", "Mock");
  user.turn_to("Devices");
  CHECK_THAT(user.text_of("devices"), mentions("GPU 0: Imaginary <A>") && mentions("16896") &&
                                          mentions("3350 GB/s") && mentions("GPU 1: Imaginary B") &&
                                          mentions("failed: it is too hot"));
  CHECK_FALSE(user.find_all("benchmark").at(1)->is_sensitive());
  user.click("benchmark");
  CHECK(user.find<gui::ChartView>("saturation chart").figure().at(0).series.size() == 2);
  user.click("parameters");
  CHECK(user.find_any("backend=cuda").is_sensitive());
  CHECK(user.find<Gtk::Entry>("patience").get_text().raw() == "0.5");
  user.click("solve");
  CHECK_THAT(user.text_of("message"), mentions("the mock solves nothing"));
}

// A benchmark, which runs only when it is named.
TEST_CASE("pauses", "[.]") {
  Driver user;
  const auto report = [&](std::string_view work) {
    fmt::print("{:<12}{:6.0f} ms\n", work, 1000 * std::exchange(user.longest_pause, 0));
  };
  user.longest_pause = 0;
  user.open(models / "column.a4c", "column_2000");
  report("loading");
  user.click("solve");
  report("solving");
  for (const char* text : {"a", "at[12", "x*ol", "", "t"}) user.type("variable search", text);
  report("searching");
  user.select_variable("reflux_ratio");
  user.enter("Value", "1.6");
  for (const char* action : {"solve", "undo", "redo"}) user.choose_in_menu(action);
  report("editing");
  user.turn_to("Profile");
  user.enter("profile names", "at[*].T, at[*].x[*]");
  report("Profile");
  user.turn_to("Results");
  user.enter("result names", "at[10*].T");
  report("Results");
  user.select_variable("reflux_ratio");
  user.click("sweep this");
  user.type("sweep count", "8");
  user.enter("sweep outputs", "reboiler_duty");
  report("Sweep");
  const ScratchFolder folder;
  user.choose_in_menu("save");
  user.choose_file(folder.path() / "case.json");
  user.choose_in_menu("reload");
  report("files");
  user.enter("statement", "FREE D");
  user.click("all candidates");
  report("candidates");
  user.choose_in_menu("undo");
  user.choose("variable filter", "All");
  user.click("solve");
  for (const char* page : {"Variables", "Equations", "Blocks"}) {
    user.turn_to(page);
    const auto place = user.find<gui::Table>(lower_case(page)).get_vadjustment();
    for (int k = 1; k <= 20; ++k) {
      place->set_value(place->get_upper() * k / 20);
      user.wait();
    }
    report(page);
  }
  CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
}

}  // namespace qrcuda::test
