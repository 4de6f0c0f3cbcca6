#include <gtksourceview/gtksource.h>

#include "core/support/scratch_folder.hpp"
#include "core/support/text.hpp"
#include "gui/document/places.hpp"
#include "tests/catch.hpp"
#include "tests/gui/driver.hpp"

namespace qrcuda::test {
namespace {

Glib::RefPtr<Gtk::TextBuffer> source_text(Driver& user) {
  return user.find<Gtk::TextView>("source text").get_buffer();
}

Gtk::TextIter place_of(Driver& user, const std::string& text) {
  Gtk::TextIter start, end;
  REQUIRE(source_text(user)->begin().forward_search(text, {}, start, end));
  return start;
}

void retype(Driver& user, const std::string& old_text, const std::string& new_text) {
  user.turn_to("Source");
  const auto text = source_text(user);
  Gtk::TextIter start = place_of(user, old_text), end = start;
  end.forward_chars(int(Glib::ustring(old_text).size()));
  text->begin_user_action();
  text->insert(text->erase(start, end), new_text);
  text->end_user_action();
}

std::pair<int, int> cursor_of(Driver& user) {
  const Gtk::TextIter cursor = source_text(user)->get_insert()->get_iter();
  return {cursor.get_line() + 1, cursor.get_line_offset() + 1};
}

bool has_class(Driver& user, const std::string& text, const char* name) {
  const auto buffer = source_text(user);
  GtkSourceBuffer* source = GTK_SOURCE_BUFFER(buffer->gobj());
  gtk_source_buffer_ensure_highlight(source, buffer->begin().gobj(), buffer->end().gobj());
  return gtk_source_buffer_iter_has_context_class(source, place_of(user, text).gobj(), name) != 0;
}

}  // namespace

TEST_CASE("a new model is edited, saved and reloaded, and keeps its values") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.path() / "mine.a4c";
  Driver user;
  user.click("new");
  user.choose_file(file);
  user.wait();
  CHECK(user.page() == "Source");
  user.enter("statement", "flow := 1 {kg/s}");
  retype(user, "4.18", "2.5");
  CHECK(user.page() == "Source •");
  CHECK(user.find_all("unsaved source").size() == 1);
  user.choose_in_menu("undo");
  CHECK(user.page() == "Source");
  user.choose_in_menu("redo");
  for (int twice = 0; twice < 2; ++twice) user.window.activate_action("win.save-shown");
  user.wait();
  CHECK_THAT(read_file(file), mentions("flow * 2.5 {kJ/kg/K}"));
  CHECK(user.page() == "Source");
  user.click("solve");
  CHECK(user.value_of("T_out") == "390");
  CHECK(user.find_all("message").empty());
}

TEST_CASE("the source is highlighted and searched, in colours that follow the theme") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", "(* a (* b *) FOR *)" + tank));
  user.turn_to("Source");
  CHECK(has_class(user, "FOR", "comment"));
  CHECK(has_class(user, "IS_A", "keyword"));
  CHECK(has_class(user, "50", "number"));
  CHECK(has_class(user, "cm", "units"));
  CHECK_FALSE(has_class(user, "depth", "keyword"));
  user.type("source search", "DEPTH");
  CHECK(cursor_of(user) == std::pair{5, 5});
  user.enter("source search", "DEPTH");
  CHECK(cursor_of(user).first == 7);
  for (const bool is_dark : {true, false}) {
    Gtk::Settings::get_default()->property_gtk_application_prefer_dark_theme() = is_dark;
    user.wait();
    GtkSourceBuffer* buffer = GTK_SOURCE_BUFFER(source_text(user)->gobj());
    CHECK(std::string(gtk_source_style_scheme_get_id(gtk_source_buffer_get_style_scheme(buffer))) ==
          (is_dark ? "Adwaita-dark" : "Adwaita"));
  }
}

TEST_CASE("an error in a required file is shown on its line, and mended there") {
  const ScratchFolder folder;
  folder.write("my <&> (parts)/parts.a4l", "MODEL other;\n  x IS_A nonsense;\nEND other;\n");
  Driver user;
  user.open(folder.write("my <&> (parts)/tank.a4c",
                         "REQUIRE \"parts.a4l\"; MODEL tank; it IS_A other; END tank;"));
  CHECK(user.page() == "Source");
  CHECK(cursor_of(user) == std::pair{2, 10});
  CHECK_THAT(user.text_of("finding"), mentions("my <&> (parts)/parts.a4l:2:10"));
  CHECK(user.find_any("finding").has_css_class("monospace"));
  retype(user, "nonsense", "real");
  user.click("save-source");
  CHECK(user.document.load_error.empty());
  CHECK(user.document.outline->name == "tank");
}

TEST_CASE("a diagnosis and an equation link to their lines") {
  const ScratchFolder folder;
  Driver user;
  user.open(folder.write("tank.a4c", tank));
  user.enter("statement", "inner.level := 6 {m}");
  user.click("solve");
  user.follow_link(user.find_any("finding"), "0");
  CHECK(cursor_of(user) == std::pair{7, 5});
  source_text(user)->place_cursor(source_text(user)->begin());
  user.click("equation link");
  user.follow_link(user.find_any("equation place"), "0");
  CHECK(cursor_of(user) == std::pair{7, 5});
}

TEST_CASE("each place in a message is found, whatever its path") {
  const std::vector<std::filesystem::path> files{"/a b/(c)/m.a4c", "/x/n.a4l"};
  const std::string message =
      "/a b/(c)/m.a4c:3:4: one (required at /x/n.a4l:5:6)\n  x;\n  ^\n"
      "<built-in>/atoms.a4l:7:8: two, by e (n.a4l:9) and f (unknown.a4c:1:1)";
  std::vector<std::string> found;
  for (const gui::CitedPlace& place : gui::places_in(message, files)) {
    found.push_back(message.substr(place.start, place.end - place.start) + '=' +
                    to_string(place.position));
  }
  CHECK(found == std::vector<std::string>{
                     "/a b/(c)/m.a4c:3:4=/a b/(c)/m.a4c:3:4", "/x/n.a4l:5:6=/x/n.a4l:5:6",
                     "<built-in>/atoms.a4l:7:8=<built-in>/atoms.a4l:7:8", "n.a4l:9=/x/n.a4l:9:1"});
}

TEST_CASE("a file's encoding and line ends outlast editing") {
  using namespace std::string_literals;
  for (const std::string& bytes :
       {""s, "a\nb"s, "\xEF\xBB\xBF°\r\n"s, "\xEF\xBB\xBF\xB0"s, "\xB0\x80\r\n\r\n"s,
        "a\r\nb\nc\r"s, "\xFF\xFE\xB0\0\r\0\n\0"s, "\xFE\xFF\0a"s, "\xFF\xFE\xB0"s}) {
    const gui::TextFormat format(bytes);
    CHECK(format.encode("f", format.decode("f", bytes)) == bytes);
  }
  CHECK_THROWS_WITH(gui::TextFormat("a\0"s).decode("f", "a\0"s), mentions("not a text file"));

  const ScratchFolder folder;
  const auto file = folder.write("m.a4c", "(* 5 \xB0 *)\r\nMODEL m;\r\nEND m;");
  Driver user;
  user.open(file);
  retype(user, "°", "Δ");
  user.click("save-source");
  CHECK_THAT(user.text_of("message"), mentions("m.a4c:1:6: the file is not saved"));
  retype(user, "Δ", "°C\nor µ");
  user.click("save-source");
  CHECK(read_file(file) ==
        "(* 5 \xB0"
        "C\r\nor \xB5 *)\r\nMODEL m;\r\nEND m;");
}

TEST_CASE("neither the user's text nor another program's is lost") {
  const ScratchFolder folder;
  const auto file = folder.write("tank.a4c", tank);
  Driver user;
  user.open(file);
  retype(user, "2 {m}", "3 {m}");
  folder.write("tank.a4c", "(* theirs *)" + tank);
  user.wait_until([&] { return !user.find_all("reload").empty(); });
  CHECK_THAT(source_text(user)->get_text().raw(), mentions("3 {m}"));
  user.click("save-source");
  user.click("cancel");
  CHECK_THAT(read_file(file), mentions("theirs"));
  user.click("revert-source");
  CHECK_THAT(source_text(user)->get_text().raw(), mentions("theirs"));
  user.choose_in_menu("undo");
  CHECK_THAT(source_text(user)->get_text().raw(), mentions("3 {m}") && !mentions("theirs"));

  user.enter("statement", "depth := 4 {m}");
  user.choose_in_menu("quit");
  user.click("discard");
  user.click("cancel");
  CHECK_THAT(source_text(user)->get_text().raw(), mentions("3 {m}"));
  folder.write("tank.a4c", "(* again *)" + tank);
  user.choose_in_menu("quit");
  user.click("save");
  user.click("replace");
  user.press(user.find_any("discard"));
  CHECK_FALSE(user.window.get_mapped());
  CHECK_THAT(read_file(file), mentions("3 {m}"));
}

TEST_CASE("an example that is edited is saved as a copy") {
  const ScratchFolder folder;
  const std::string original = read_file(models / "flash.a4c");
  Driver user;
  user.click("example flash");
  retype(user, "P := 1 {bar}", "P := 2 {bar}");
  retype(user, "END flash;", "END flash; MODEL last; END last;");
  user.click("save-source");
  user.choose_file(folder.path() / "mine.a4c");
  user.wait();
  CHECK(user.document.file == folder.path() / "mine.a4c");
  CHECK(user.value_of("P") == "2");
  CHECK(read_file(models / "flash.a4c") == original);
  for (int twice = 0; twice < 2; ++twice) retype(user, " flash;", " drum;");
  user.click("save-source");
  CHECK(user.document.outline->name == "last");
}

}  // namespace qrcuda::test
