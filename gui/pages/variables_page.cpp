#include "gui/pages/variables_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {

VariablesPage::VariablesPage(Document& document) : document_(document), editor_(document) {
  add_name_column();
  add_number_column("Value", 150, Model::Field::Value);
  table_.add_text("Units", 110, false, [this](int node) {
    if (const Outline::Constant* constant = constant_at(node)) return constant->units;
    return variable_at(node) < 0 ? "" : document_.snapshot->unit_of(variable_at(node)).text;
  });
  add_number_column("Lower", 100, Model::Field::Lower);
  add_number_column("Upper", 100, Model::Field::Upper);
  add_fixed_column();
  search_.set_name("variable search");
  search_.set_hexpand();
  search_.property_placeholder_text() = "Search names; * stands for any text";
  search_.signal_search_changed().connect([this] { list_rows(); });
  filter_.set_name("variable filter");
  set_choices(filter_, {"All", "Only fixed", "To fix or free", "Constants"});
  filter_.property_selected().signal_changed().connect([this] { list_rows(); });
  count_.add_css_class("dim-label");
  table_.selected.connect([this](int node) { select(node); });
  table_.activated.connect([this](int node) { activate(node); });
  set_spacing(12);
  set_margin(8);
  append(make_column({&make_row({&search_, &filter_, &count_}), &table_}));
  append(editor_);

  document.opened.connect([this] {
    cell_editor_.end();
    table_.set_rows({});
    if (!document_.outline) expanded_.clear();
    list_rows();
  });
  document.changed.connect([this] { filter() != Filter::All ? list_rows() : table_.refresh(); });
  document.show_candidates.connect([this](Index) {
    search_.set_text("");
    filter_.set_selected(guint(Filter::Candidates));
  });
  document.show_variable.connect([this](Index variable) {
    filter_.set_selected(guint(Filter::All));
    search_.set_text(document_.outline->variable_name(variable));
    list_rows();
    editor_.edit(variable);
  });
}

const Outline::Constant* VariablesPage::constant_at(int node) const {
  const int number = document_.outline->node(node).constant;
  return number < 0 ? nullptr : &document_.outline->constants[number];
}

void VariablesPage::select(int node) {
  editor_.edit(variable_at(node));
  if (const Outline::Constant* constant = constant_at(node)) editor_.describe(*constant);
}

void VariablesPage::add_name_column() {
  const auto make = [this] {
    auto& arrow = *Gtk::make_managed<Gtk::Image>();
    Gtk::Box& cell = make_row({&arrow, &make_label()});
    const auto click = Gtk::GestureClick::create();
    click->signal_released().connect([this, &cell](int presses, double, double) {
      if (const int node = table_.row_of(cell); node >= 0 && presses == 1) toggle(node);
    });
    arrow.add_controller(click);
    return &cell;
  };
  table_.add_column("Name", 0, make, [this](Gtk::Widget& cell, int number) {
    const Outline::Node& node = document_.outline->node(number);
    auto& arrow = static_cast<Gtk::Image&>(*cell.get_first_child());
    !is_part(number)
        ? arrow.clear()
        : arrow.set_from_icon_name(is_expanded(number) ? "pan-down-symbolic" : "pan-end-symbolic");
    set_style(cell, "constant", node.constant >= 0);
    arrow.set_margin_start(is_flat() ? 0 : 16 * node.depth);
    static_cast<Gtk::Label&>(*cell.get_last_child())
        .set_text(node.name.substr(is_flat() ? 0 : node.own_start));
  });
}

void VariablesPage::add_number_column(const char* title, int width, Model::Field field) {
  const auto make = [=, this] {
    Gtk::Label& label = make_label("", "numeric");
    label.set_xalign(1);
    label.set_hexpand();
    Gtk::Box& cell = make_row({&label});
    cell.set_name(std::string(title) + " cell");
    const auto click = Gtk::GestureClick::create();
    // Later, as the row first takes the focus for itself.
    click->signal_released().connect([=, this, &cell](int, double, double) {
      Glib::signal_idle().connect_once(
          sigc::track_obj([=, this, &cell] { edit_cell(cell, field); }, cell));
    });
    cell.add_controller(click);
    return &cell;
  };
  table_.add_column(title, width, make, [=, this](Gtk::Widget& cell, int node) {
    if (cell_editor_.is_in(cell) && node != edited_node_) cell_editor_.end();
    const Outline::Constant* constant = constant_at(node);
    set_style(cell, "heading",
              constant != nullptr && document_.given_constants.contains(constant->name));
    static_cast<Gtk::Label&>(*cell.get_first_child()).set_text(cell_text(node, field));
  });
}

std::string VariablesPage::cell_text(int node, Model::Field field) const {
  if (const Outline::Constant* constant = constant_at(node))
    return field == Model::Field::Value ? constant->value : "";
  const Index v = variable_at(node);
  const Snapshot& now = *document_.snapshot;
  const std::vector<double>& numbers = field == Model::Field::Value   ? now.state.value
                                       : field == Model::Field::Lower ? now.state.lower
                                                                      : now.state.upper;
  return v < 0 ? "" : now.number_text(v, numbers[v]);
}

void VariablesPage::edit_cell(Gtk::Widget& cell, Model::Field field) {
  const int node = table_.row_of(cell);
  if (node < 0) return;
  edited_node_ = node;
  if (const Outline::Constant* constant = constant_at(node);
      constant != nullptr && field == Model::Field::Value) {
    cell_editor_.begin(cell, [this, own = *constant](const std::string& text) {
      document_.set_constant(own, text);
    });
  }
  if (variable_at(node) < 0) return;
  cell_editor_.begin(cell, [this, field, v = variable_at(node)](const std::string& text) {
    document_.set(v, field, text);
  });
}

void VariablesPage::activate(int node) {
  if (is_part(node)) return toggle(node);
  if (Gtk::Widget* cell = table_.cell_of(node, "Value cell")) edit_cell(*cell, Model::Field::Value);
}

void VariablesPage::add_fixed_column() {
  const auto make = [this] {
    auto* box = Gtk::make_managed<Gtk::CheckButton>();
    box->set_name("fixed toggle");
    box->signal_toggled().connect([this, box] {
      const int node = table_.row_of(*box);
      if (node >= 0)
        document_.set(variable_at(node), Model::Field::Fixed, box->get_active() ? "1" : "0");
    });
    return box;
  };
  table_.add_column("Fixed", 56, make, [this](Gtk::Widget& cell, int node) {
    const Index v = variable_at(node);
    cell.set_opacity(v < 0 ? 0 : 1);  // Hidden, it would make the row lower than the others.
    cell.set_sensitive(v >= 0);
    static_cast<Gtk::CheckButton&>(cell).set_active(v >= 0 &&
                                                    document_.snapshot->state.fixed[v] != 0);
  });
}

bool VariablesPage::passes_filter(int node) const {
  const Index v = variable_at(node);
  switch (filter()) {
    case Filter::Fixed: return v >= 0 && document_.snapshot->state.fixed[v] != 0;
    case Filter::Candidates: return v >= 0 && document_.snapshot->is_candidate[v] != 0;
    case Filter::Constants: return v < 0;
    default: return true;
  }
}

void VariablesPage::list_rows() {
  if (!document_.outline) return;
  std::vector<int> rows;
  if (is_flat()) {
    rows = document_.outline->search(search_.get_text());
    std::erase_if(rows, [&](int node) { return !passes_filter(node); });
  } else {
    add_visible(0, rows);
  }
  const Outline& outline = *document_.outline;
  count_.set_text(is_flat()
                      ? fmt::format("{} found", rows.size())
                      : fmt::format("{}, {}", counted(outline.system.variable_count, "variable"),
                                    counted(outline.constants.size(), "constant")));
  const bool is_exact =
      !rows.empty() && document_.outline->node(rows[0]).name == search_.get_text().raw();
  table_.set_rows(rows);
  if (is_exact) table_.select(0);
}

void VariablesPage::add_visible(int node, std::vector<int>& rows) const {
  for (const int child : document_.outline->node(node).children) {
    rows.push_back(child);
    if (is_expanded(child)) add_visible(child, rows);
  }
}

void VariablesPage::toggle(int node) {
  if (!is_part(node)) return;
  std::vector<int> below;
  add_visible(node, below);
  const size_t position = std::ranges::find(table_.rows(), node) - table_.rows().begin() + 1;
  const std::string& name = document_.outline->node(node).name;
  if (expanded_.erase(name) == 0) expanded_.insert(name);
  is_expanded(node) ? table_.replace(position, 0, below)
                    : table_.replace(position, below.size(), {});
  table_.refresh();
}

}  // namespace qrcuda::gui
