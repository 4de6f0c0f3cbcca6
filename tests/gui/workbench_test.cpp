#include "core/support/scratch_folder.hpp"
#include "hosts/session/stored/preferred_units.hpp"
#include "tests/catch.hpp"
#include "tests/gui/driver.hpp"

namespace qrcuda::test {
namespace {

// Types into the table, and leaves the cell without Enter.
void type_in_table(Driver& user, const std::string& variable, const std::string& text) {
  user.select_variable(variable);
  auto& table = user.find<gui::Table>("variables");
  table.activated.emit(table.rows().at(0));
  user.wait();
  user.type("cell editor", text);
}

void fill_sweep_input(Driver& user, const std::string& suffix,
                      const std::array<std::string, 4>& texts) {
  user.type("sweep input" + suffix, texts[0]);
  user.type("sweep from" + suffix, texts[1]);
  user.type("sweep to" + suffix, texts[2]);
  user.type("sweep count" + suffix, texts[3]);
}

std::string clipboard_text(Driver& user) {
  const auto clipboard = user.window.get_clipboard();
  std::optional<std::string> text;
  clipboard->read_text_async([&](const auto& done) { text = clipboard->read_text_finish(done); });
  user.wait_until([&] { return text.has_value(); });
  return text.value_or("");
}

void turn_the_flash_round(Driver& user) {
  user.select_variable("T");
  user.click("fixed toggle");
  CHECK_THAT(user.text_of("diagnosis"), mentions("over-specified"));
  user.click("Free P");
  type_in_table(user, "T", "110 degC");
  user.choose_in_menu("solve");
  CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
}

// By the Rachford-Rice equation, solved apart.
constexpr double bar_at_110_celsius = 1.1510589, bar_at_120_celsius_and_40 = 1.5716312;

}  // namespace

TEST_CASE("a day's work: specify in Celsius, solve, undo, study, save, quit and reopen") {
  const ScratchFolder folder;
  const std::filesystem::path saved = folder.path() / "monday.json";
  State left;
  {
    Driver user;
    user.open(folder.write("flash.a4c", read_file(models / "flash.a4c")));
    turn_the_flash_round(user);
    CHECK(std::stod(user.value_of("P")) == Approx(bar_at_110_celsius));
    user.choose_in_menu("undo");
    CHECK(user.value_of("P") == "1");
    CHECK(user.value_of("T") == "110");
    CHECK_THAT(user.text_of("verdict"), !mentions("Converged"));
    user.choose_in_menu("undo");
    CHECK(user.value_of("T") == "370");
    user.choose_in_menu("redo");
    user.choose_in_menu("redo");
    CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
    CHECK(std::stod(user.value_of("P")) == Approx(bar_at_110_celsius));

    user.turn_to("Sweep");
    fill_sweep_input(user, "", {"T", "100", "120", "5"});
    fill_sweep_input(user, " 2", {"vapour", "20", "60", "3"});
    user.enter("sweep outputs", "P");
    CHECK_THAT(user.text_of("sweep result"), mentions("15 of 15 scenarios converged"));
    CHECK(user.find<gui::ChartView>("sweep chart").figure().at(0).series.size() == 3);
    user.choose("sweep style", "Contours");
    CHECK(user.find<gui::ChartView>("sweep chart").figure().at(0).surface.heights.size() == 15);
    user.find<gui::Table>("sweep rows").select(9);
    user.wait();
    CHECK(std::stod(user.value_of("P")) == Approx(bar_at_120_celsius_and_40));

    user.choose_in_menu("quit");
    user.click("cancel");
    REQUIRE(user.window.get_mapped());
    user.choose_in_menu("save");
    user.choose_file(saved);
    left = user.document.snapshot->state;
    user.choose_in_menu("quit");
    CHECK_FALSE(user.window.get_mapped());
  }
  Driver user;
  user.choose_in_menu("recent-1");
  CHECK(user.document.case_file == saved);
  CHECK(user.document.snapshot->state.value == left.value);
  CHECK(user.document.snapshot->state.fixed == left.fixed);
  CHECK(user.value_of("T") == "120");
  user.turn_to("Sweep");
  CHECK(user.find<Gtk::Entry>("sweep from").get_text().raw() == "100 degC");
  CHECK(user.find<Gtk::DropDown>("sweep style").get_selected() == 2);
  user.click("run sweep");
  CHECK_THAT(user.text_of("sweep result"), mentions("15 of 15 scenarios converged"));
  CHECK_FALSE(user.document.is_modified());
  user.type("sweep count", "7");
  user.choose_in_menu("quit");
  CHECK(user.find_all("discard").size() == 1);
}

TEST_CASE("a bare number is shown with the units that it was taken in") {
  Driver user;
  user.open(models / "column.a4c", "mw_column");
  type_in_table(user, "P", "1.1");
  user.click("solve");
  user.choose_in_menu("undo");
  CHECK(user.document.step_to_undo == "P := 1.1 atm");
  user.turn_to("Curve");
  user.type("curve input", "B");  // Another name of L[13].
  user.type("curve from", "60, 70");
  user.type("curve to", "20 kmol/h");
  user.document.finish_edits.emit();
  CHECK(user.find<Gtk::Entry>("curve from").get_text().raw() == "60 mol/s, 70 mol/s");
  CHECK(user.find<Gtk::Entry>("curve to").get_text().raw() == "20 kmol/h");
}

TEST_CASE("a case's study with a faulty setting opens, and settings that are unknown stay") {
  const ScratchFolder folder;
  folder.write("tank.a4c", tank);
  const auto file = folder.write("a.json", R"({"format":"qrcuda case","version":1,"file":"tank.a4c",
    "studies":{"sweep":{"input":"depth","count":"many","later":"1"},"other":{"a":"b"}}})");
  Driver user;
  user.open(file);
  user.turn_to("Log");
  CHECK_THAT(user.find<Gtk::TextView>("log").get_buffer()->get_text().raw(),
             mentions(R"("count" of the sweep as "many"; it is taken as "101")"));
  user.turn_to("Sweep");
  user.type("sweep from", "3");
  user.choose_in_menu("save");
  CHECK_THAT(read_file(file), mentions(R"("other":{"a":"b"})") && mentions(R"("later":"1")") &&
                                  mentions(R"("from":"3 m")"));
  user.open(models / "flash.a4c");
  user.turn_to("Sweep");
  CHECK(user.find<Gtk::Entry>("sweep input").get_text().empty());
}

TEST_CASE("an edit that is still being typed is saved on quitting, if the user wants") {
  const ScratchFolder folder;
  Driver user;
  user.open(models / "flash.a4c");
  type_in_table(user, "P", "2");
  user.choose_in_menu("quit");
  user.click("save");
  user.choose_file(folder.path() / "case.json");
  CHECK_FALSE(user.window.get_mapped());
  CHECK_THAT(read_file(folder.path() / "case.json"),
             mentions(R"("name":"P","fixed":true,"value":200000.0)"));
}

TEST_CASE("the results get a column for each solve, in the chosen units, and are copied") {
  Driver user;
  user.open(models / "flash.a4c");
  user.choose_in_menu("units");
  user.enter("pressure", "degC");
  CHECK_THAT(user.text_of("units fault"), mentions("degC is no unit of pressure"));
  user.enter("pressure", "kPa");
  user.click("close");
  CHECK(read_preferred_units() == std::vector<std::string>{"kPa"});
  user.click("solve");
  type_in_table(user, "P", "250");
  user.click("solve");
  user.turn_to("Results");
  user.enter("result names", "P, feed");
  user.click("copy results");
  CHECK(clipboard_text(user) ==
        "name\tunits\tsolve 1\tsolve 2\nP\tkPa\t100\t250\nfeed\tkmol/h\t100\t100\n");
  write_preferred_units({});
}

TEST_CASE("reloading keeps the user's values, and takes the file's other changes") {
  const ScratchFolder folder;
  const auto text = [](const std::string& b) {
    return "REQUIRE \"atoms.a4l\"; MODEL m; a, b, c IS_A factor; c = a + b; METHODS "
           "METHOD on_load; FIX a := 1; FIX b := " +
           b + "; END on_load; END m;";
  };
  Driver user;
  user.open(folder.write("m.a4c", text("2")));
  type_in_table(user, "a", "10");
  folder.write("m.a4c", text(";;)"));
  user.choose_in_menu("reload");
  CHECK(user.value_of("a") == "10");
  folder.write("m.a4c", text("5"));
  user.choose_in_menu("reload");
  user.click("solve");
  CHECK(user.value_of("c") == "15");
}

TEST_CASE("a constant is changed in the tree, and the values that fit are kept") {
  const ScratchFolder folder;
  Driver user;
  user.open(models / "column.a4c", "mw_column");
  type_in_table(user, "reflux_ratio", "2");
  type_in_table(user, "trays", "16");
  user.choose_in_menu("solve");
  CHECK_THAT(user.text_of("verdict"), mentions("Converged"));
  CHECK(user.document.outline->find_variable("at[17].T") >= 0);
  CHECK(user.value_of("reflux_ratio") == "2");
  type_in_table(user, "feed_tray", "20");
  user.choose_in_menu("solve");
  CHECK_THAT(user.text_of("message"), mentions("feed_tray stays as it was") && mentions("WHERE"));
  type_in_table(user, "data.boiling['water']", "374");
  user.choose_in_menu("reload");
  CHECK(user.document.given_constants ==
        gui::Document::Constants{{"data.boiling['water']", "374 K"}, {"trays", "16"}});
  CHECK_THAT(user.text_of("variables"), mentions("|374|K|"));
  user.document.save_case(folder.path() / "sixteen.json", {});
  user.choose_in_menu("solve");
  user.open(folder.path() / "sixteen.json");
  CHECK(user.document.outline->find_variable("at[17].T") >= 0);
  type_in_table(user, "trays", "");
  user.choose_in_menu("solve");
  CHECK(user.document.outline->find_variable("at[17].T") < 0);
}

TEST_CASE("a faulty case changes nothing in the window") {
  const ScratchFolder folder;
  Driver user;
  user.open(models / "flash.a4c");
  type_in_table(user, "P", "2");
  const auto cut = folder.write("cut.json", R"({"format":"qrcuda case","version":1,"variables":[
    {"name":"P","value":5e5},)");
  user.document.load_case(cut);
  user.wait();
  CHECK_THAT(user.text_of("message"), mentions("was it cut off?"));
  user.open(cut);
  CHECK(user.value_of("P") == "2");
}

TEST_CASE("a method is logged and undone, and an array has a profile") {
  Driver user;
  user.open(models / "column.a4c");
  user.click("solve");
  user.select_variable("at[3].T");
  user.click("profile this");
  const chart::Figure profile = user.find<gui::ChartView>("profile chart").figure();
  CHECK(profile.at(0).series.at(0).points.size() == 32);
  CHECK(profile[0].series[0].points[3].y == Approx(std::stod(user.value_of("at[3].T"))));
  user.enter("statement", "reflux_ratio := 4");
  user.choose("Method", "specify");
  user.click("run method");
  user.turn_to("Log");
  CHECK_THAT(user.find<Gtk::TextView>("log").get_buffer()->get_text().raw(),
             mentions("specify\n") && mentions("reflux_ratio = 1.5"));
  user.choose_in_menu("undo");
  CHECK(user.value_of("reflux_ratio") == "4");
}

TEST_CASE("the log shows its end, until the user scrolls away from it") {
  Driver user;
  user.open(models / "flash.a4c");
  const auto add_lines = [&] {
    for (int k = 0; k < 200; ++k) user.document.logged.emit("a line");
  };
  add_lines();
  user.turn_to("Log");
  auto& log = user.find<Gtk::TextView>("log");
  const auto shows_last_line = [&] {
    Gdk::Rectangle sight;
    Gdk::Rectangle line;
    log.get_visible_rect(sight);
    log.get_iter_location(log.get_buffer()->end(), line);
    return sight.get_y() > 0 && line.get_y() < sight.get_y() + sight.get_height();
  };
  user.wait_until(shows_last_line);
  add_lines();
  user.wait();
  user.wait_until(shows_last_line);
  log.get_vadjustment()->set_value(0);
  add_lines();
  user.wait();
  CHECK(log.get_vadjustment()->get_value() == 0);
}

}  // namespace qrcuda::test
