#include "gui/toolbar.hpp"

namespace qrcuda::gui {

Toolbar::Toolbar(Document& document, Gtk::Window& window)
    : document_(document),
      parameters_(document, window),
      run_(make_button("run method", "Run",
                       [this] { document_.run(method_names_.at(methods_.get_selected())); })),
      solve_(make_button("solve", "Solve", [this] { document_.run("SOLVE"); })),
      stop_(make_button("stop", "Stop", [this] { document_.stop(); })),
      export_(make_button("export", "Export…", [this] {
        choose_file(*this, "values.csv",
                    [this](const auto& file) { document_.export_values(file); });
      })) {
  for (const auto& [list, name] :
       {std::pair{&models_, "Model"}, {&methods_, "Method"}, {&solvers_, "Solver"}}) {
    list->set_name(name);
    list->set_tooltip_text(name);
  }
  models_.property_selected().signal_changed().connect([this] {
    if (is_filling_ || document_.is_busy()) return;  // GTK tells of one choice twice.
    document_.open(document_.file, model_names_.at(models_.get_selected()));
  });
  solvers_.property_selected().signal_changed().connect([this] {
    if (is_filling_ || solvers_.get_selected() == document_.solver_number) return;
    document_.choose_solver(solvers_.get_selected());
  });
  statement_.set_name("statement");
  statement_.set_placeholder_text("or a statement: FIX T := 350 {K}");
  statement_.set_hexpand();
  statement_.signal_activate().connect([this] {
    if (!statement_.get_text().empty()) document_.run(statement_.get_text());
  });
  solve_.add_css_class("suggested-action");
  solve_.set_tooltip_text("F5");
  export_.set_tooltip_text("Save all values as CSV");
  const auto separator = [] {
    return Gtk::make_managed<Gtk::Separator>(Gtk::Orientation::VERTICAL);
  };
  set_margin(8);
  append(make_row({&make_button("open", "Open…", [this] { ask_for_file(); }), &models_, &export_,
                   separator(), &methods_, &run_, &statement_, separator(), &solvers_,
                   &make_button("parameters", "Parameters…", [this] { parameters_.present(); }),
                   &solve_, &stop_}));
  document.opened.connect([this] { show_model(); });
  document.solver_changed.connect([this] { show_solvers(); });
  document.busy_changed.connect([this] { show_readiness(); });
  list_models();
  show_model();
}

void Toolbar::ask_for_file() {
  choose_file(*this, "", [this](const std::filesystem::path& file) { document_.open(file, ""); });
}

void Toolbar::show_model() {
  const Outline* outline = document_.outline.get();
  show_readiness();
  // While one of its models is opening, or has failed to, a file's list of models stays.
  if (outline != nullptr || listed_file_ != document_.file) list_models();
  method_names_ = outline == nullptr ? std::vector<std::string>{} : outline->methods;
  std::ranges::sort(method_names_);
  method_names_.erase(std::unique(method_names_.begin(), method_names_.end()), method_names_.end());
  const auto usual = std::ranges::find(method_names_, "on_load");
  set_choices(methods_, method_names_,
              usual == method_names_.end() ? 0 : usual - method_names_.begin());
  methods_.set_visible(!method_names_.empty());
  run_.set_visible(!method_names_.empty());
}

void Toolbar::list_models() {
  const Outline* outline = document_.outline.get();
  listed_file_ = document_.file;
  model_names_ = outline == nullptr ? std::vector<std::string>{} : outline->models_in_file;
  const auto chosen = std::ranges::find(model_names_, outline == nullptr ? "" : outline->name);
  is_filling_ = true;
  set_choices(models_, model_names_, chosen - model_names_.begin());
  is_filling_ = false;
  models_.set_visible(!model_names_.empty());
}

void Toolbar::show_solvers() {
  if (solvers_.get_model()) return;
  std::vector<std::string> names;
  for (const plugin::Plugin& plugin : document_.solvers) names.push_back(plugin.name());
  is_filling_ = true;
  set_choices(solvers_, names, document_.solver_number);
  is_filling_ = false;
}

void Toolbar::show_readiness() {
  const bool is_ready = document_.outline && !document_.is_busy();
  for (Gtk::Widget* widget : std::initializer_list<Gtk::Widget*>{&run_, &solve_, &export_}) {
    widget->set_sensitive(is_ready);
  }
  models_.set_sensitive(!document_.is_busy());
  statement_.set_sensitive(document_.outline && !document_.outline->name.empty());
  stop_.set_sensitive(document_.is_busy() && document_.outline);
}

}  // namespace qrcuda::gui
