#pragma once

#include "gui/blocks_page.hpp"
#include "gui/devices_page.hpp"
#include "gui/equations_page.hpp"
#include "gui/outcome_panel.hpp"
#include "gui/sweep_page.hpp"
#include "gui/toolbar.hpp"
#include "gui/variables_page.hpp"

namespace qrcuda::gui {

// The modelling window. The document must outlive it, and must not signal afterwards.
class Window : public Gtk::Window {
 public:
  explicit Window(Document& document);

 private:
  Gtk::Widget& make_pages();
  Gtk::Widget& make_banner();
  Gtk::Widget& make_status_bar();
  void add_shortcuts();
  void show_file();
  void show_activity();
  void announce(const std::string& message, bool is_error, bool offers_reload);
  void watch_files();

  Document& document_;
  Toolbar toolbar_;
  VariablesPage variables_;
  EquationsPage equations_;
  BlocksPage blocks_;
  SweepPage sweep_;
  DevicesPage devices_;
  OutcomePanel outcome_;
  Gtk::Notebook pages_;
  Gtk::Box& welcome_ = make_column({});
  Gtk::Label& welcome_title_ = make_label("", "title-2");
  Gtk::Label& welcome_text_ = make_paragraph();
  Gtk::Box& banner_ = make_row({});
  Gtk::Label& message_ = make_paragraph();
  Gtk::Button* reload_ = nullptr;
  Gtk::Label& freedom_ = make_label("", "heading");
  Gtk::Label& activity_ = make_label();
  Gtk::ProgressBar progress_;
  std::vector<Glib::RefPtr<Gio::FileMonitor>> monitors_;
};

}  // namespace qrcuda::gui
