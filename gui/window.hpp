#pragma once

#include "gui/menu_bar.hpp"
#include "gui/pages/blocks_page.hpp"
#include "gui/pages/devices_page.hpp"
#include "gui/pages/equations_page.hpp"
#include "gui/pages/log_page.hpp"
#include "gui/pages/outcome_panel.hpp"
#include "gui/pages/profile_page.hpp"
#include "gui/pages/results_page.hpp"
#include "gui/pages/start_page.hpp"
#include "gui/pages/studies/curve_page.hpp"
#include "gui/pages/studies/design_page.hpp"
#include "gui/pages/studies/fit_page.hpp"
#include "gui/pages/studies/sweep_page.hpp"
#include "gui/pages/studies/uncertainty_page.hpp"
#include "gui/pages/variables_page.hpp"
#include "gui/toolbar.hpp"
#include "gui/widgets/banner.hpp"

namespace qrcuda::gui {

// The modelling window. The document must outlive it, and must not signal afterwards.
class Window : public Gtk::Window {
 public:
  explicit Window(Document& document);
  // Or GTK 4.8 would pass the focus from page to page as it takes them apart.
  ~Window() override { unset_focus(); }

 private:
  void add_pages();
  Gtk::Widget& make_halves();
  bool on_close_request() override;
  void turn_to(Gtk::Widget& page) { pages_.set_current_page(pages_.page_num(page)); }
  void show_title();
  void show_file();
  void show_first_error();

  Document& document_;
  Sources sources_{document_};
  FileCommands files_{document_, sources_, *this};
  bool may_close_ = false;
  std::filesystem::path shown_file_;
  Toolbar toolbar_{document_, files_};
  Banner banner_{document_, sources_};
  StartPage start_{document_, files_};
  SourcePage source_{document_, sources_};
  VariablesPage variables_{document_};
  EquationsPage equations_{document_};
  BlocksPage blocks_{document_};
  ResultsPage results_{document_};
  ProfilePage profile_{document_};
  SweepPage sweep_{document_};
  CurvePage curve_{document_};
  FitPage fit_{document_};
  DesignPage design_{document_};
  UncertaintyPage uncertainty_{document_};
  LogPage log_{document_};
  DevicesPage devices_{document_};
  OutcomePanel outcome_{document_, sources_};
  Gtk::Notebook pages_;
  MenuBar menu_bar_{document_, *this, files_, source_};
};

}  // namespace qrcuda::gui
