#pragma once

#include "gui/menu_bar.hpp"
#include "gui/pages/blocks_page.hpp"
#include "gui/pages/curve_page.hpp"
#include "gui/pages/devices_page.hpp"
#include "gui/pages/equations_page.hpp"
#include "gui/pages/log_page.hpp"
#include "gui/pages/outcome_panel.hpp"
#include "gui/pages/profile_page.hpp"
#include "gui/pages/results_page.hpp"
#include "gui/pages/sweep_page.hpp"
#include "gui/pages/variables_page.hpp"
#include "gui/toolbar.hpp"

namespace qrcuda::gui {

// The modelling window. The document must outlive it, and must not signal afterwards.
class Window : public Gtk::Window {
 public:
  explicit Window(Document& document);
  // Or GTK 4.8 would pass the focus from page to page as it takes them apart.
  ~Window() override { unset_focus(); }

 private:
  Gtk::Widget& make_pages();
  Gtk::Widget& make_banner();
  Gtk::Widget& make_status_bar();
  bool on_close_request() override;
  void show_title();
  void show_file();
  void show_activity();
  void announce(const std::string& message, bool is_error, bool offers_reload);
  void watch_files();

  Document& document_;
  FileCommands files_{document_, *this};
  bool may_close_ = false;
  Toolbar toolbar_;
  VariablesPage variables_;
  EquationsPage equations_;
  BlocksPage blocks_;
  ResultsPage results_;
  ProfilePage profile_;
  SweepPage sweep_;
  CurvePage curve_;
  LogPage log_;
  DevicesPage devices_;
  OutcomePanel outcome_;
  Gtk::Notebook pages_;
  MenuBar menu_bar_{document_, *this, files_, pages_};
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
