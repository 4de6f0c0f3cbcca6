#pragma once

#include "core/support/stopwatch.hpp"
#include "gui/window.hpp"

namespace qrcuda::test {

inline const std::filesystem::path models = QRCUDA_MODELS;

inline const std::string tank = R"(REQUIRE "atoms.a4l";
MODEL part; level IS_A distance; END part;
MODEL tank;
    inner IS_A part;
    depth IS_A distance;
    share IS_A fraction;
    filling: inner.level = share * depth;
METHODS
    METHOD on_load; FIX depth := 2 {m}; FIX inner.level := 50 {cm}; END on_load;
    METHOD deepen; depth := 5 {m}; END deepen;
END tank;
)";

// Starts GTK, once.
struct Toolkit {
  Toolkit();
};

// The real window, worked through its widgets as a user would.
class Driver : Toolkit {
 public:
  Driver();

  void open(const std::filesystem::path& file, const std::string& model = "");
  // Both run the main loop. The first fails the test after a minute.
  void wait_until(const std::function<bool()>& is_done);
  void wait();

  // Those of this name that are on the screen, in any window.
  std::vector<Gtk::Widget*> find_all(const std::string& name);
  Gtk::Widget& find_any(const std::string& name);
  template <class Widget>
  Widget& find(const std::string& name) {
    return dynamic_cast<Widget&>(find_any(name));
  }
  // Of all the labels in it that are on the screen.
  std::string text_of(const std::string& name);

  void press(Gtk::Widget& button);
  void click(const std::string& name);
  void type(const std::string& name, const std::string& text);
  void enter(const std::string& name, const std::string& text);
  void choose(const std::string& list, const std::string& choice);
  void turn_to(const std::string& page);
  // The title of that in sight.
  std::string page();
  void follow_link(Gtk::Widget& label, const std::string& address);
  void select_variable(const std::string& name);
  // As the Variables page shows it.
  std::string value_of(const std::string& name);
  void choose_in_menu(const std::string& action);
  // Answers the dialog that asks for one.
  void choose_file(const std::filesystem::path& file);

  gui::Document document;
  gui::Window window{document};
  double longest_pause = 0;  // Of the main loop.
};

}  // namespace qrcuda::test
