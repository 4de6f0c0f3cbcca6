#include "gui/toolbar.hpp"

namespace qrcuda::gui {

Toolbar::Toolbar(Document& document, FileCommands& files)
    : document_(document),
      run_(make_button("run method", "Run",
                       [this] { document_.run(method_names_.at(methods_.get_selected())); })),
      undo_(make_action_button("undo", "Undo")),
      redo_(make_action_button("redo", "Redo")) {
  for (const auto& [list, name] :
       {std::pair{&models_, "Model"}, {&methods_, "Method"}, {&solvers_, "Solver"}}) {
    list->set_name(name);
    list->set_tooltip_text(name);
  }
  models_.property_selected().signal_changed().connect([this, &files] { choose_model(files); });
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
  Gtk::Button& solve = make_action_button("solve", "Solve");
  solve.add_css_class("suggested-action");
  solve.set_tooltip_text("F5");
  const auto separator = [] {
    return Gtk::make_managed<Gtk::Separator>(Gtk::Orientation::VERTICAL);
  };
  set_margin(8);
  append(make_row({&models_, &undo_, &redo_, separator(), &methods_, &run_, &statement_,
                   separator(), &solvers_, &make_action_button("parameters", "Parameters…"), &solve,
                   &make_action_button("stop", "Stop")}));
  document.opened.connect([this] { show_model(); });
  document.solver_changed.connect([this] { show_solvers(); });
  document.busy_changed.connect([this] { show_readiness(); });
  list_models();
  show_model();
}

void Toolbar::choose_model(FileCommands& files) {
  if (is_filling_ || document_.is_busy()) return;  // GTK tells of one choice twice.
  const std::string name = model_names_.at(models_.get_selected());
  if (document_.outline && name == document_.outline->name) return;
  files.guard([this, name] { document_.open(document_.file, name); });
  // Until the user has answered, the list shows the model that is open.
  if (document_.outline)
    Glib::signal_idle().connect_once(sigc::track_obj([this] { show_model(); }, *this));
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
  if (solvers_.get_model()) return solvers_.set_selected(document_.solver_number);
  std::vector<std::string> names;
  for (const plugin::Plugin& plugin : document_.solvers) names.push_back(plugin.name());
  is_filling_ = true;
  set_choices(solvers_, names, document_.solver_number);
  is_filling_ = false;
}

void Toolbar::show_readiness() {
  run_.set_sensitive(document_.is_ready());
  undo_.set_tooltip_text(document_.step_to_undo);
  redo_.set_tooltip_text(document_.step_to_redo);
  models_.set_sensitive(!document_.is_busy());
  statement_.set_sensitive(document_.outline && !document_.outline->name.empty());
}

}  // namespace qrcuda::gui
