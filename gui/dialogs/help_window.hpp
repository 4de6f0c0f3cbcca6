#pragma once

#include <map>

#include "gui/widgets/markdown.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// The manual, as it is installed.
class HelpWindow : public Gtk::Window {
 public:
  explicit HelpWindow(Gtk::Window& parent);

  // As the manual's links have it: "cases.md", "cases.md#the-file" or "#the-file".
  void open(const std::string& address);

 private:
  void go_back();
  void show_address(const std::string& address);
  void show_page(const std::filesystem::path& file);
  Gtk::Widget& make_passage(const Passage& passage, const std::filesystem::path& folder);
  Gtk::Widget& make_table(const std::vector<std::string>& rows);
  Gtk::Label& make_text(const std::string& markdown, const char* style = nullptr);
  void scroll_to(const std::string& anchor);

  std::vector<std::string> visited_;
  std::map<std::string, Gtk::Widget*> headings_;
  Gtk::Button& back_;
  Gtk::Box& page_ = make_column({});
  Gtk::ScrolledWindow& scroller_ = scrolled(page_);
};

}  // namespace qrcuda::gui
