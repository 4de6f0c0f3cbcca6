#include "gui/variables_page.hpp"

#include "support/text.hpp"

namespace qrcuda::gui {

VariablesPage::VariablesPage(Document& document) : document_(document), editor_(document) {
  add_name_column();
  add_number_columns();
  add_fixed_column();
  search_.set_name("variable search");
  search_.set_hexpand();
  search_.property_placeholder_text() = "Search names; * stands for any text";
  search_.signal_search_changed().connect([this] { list_rows(); });
  only_fixed_.signal_toggled().connect([this] { list_rows(); });
  count_.add_css_class("dim-label");
  table_.selected.connect([this](int node) { editor_.edit(variable_at(node)); });
  table_.activated.connect(
      [this](int node) { variable_at(node) < 0 ? toggle(node) : editor_.focus_value(); });
  set_spacing(12);
  set_margin(8);
  append(make_column({&make_row({&search_, &only_fixed_, &count_}), &table_}));
  append(editor_);

  document.opened.connect([this] {
    table_.set_rows({});
    is_expanded_.assign(document_.outline ? document_.outline->node_count() : 0, 0);
    list_rows();
  });
  document.changed.connect([this] { only_fixed_.get_active() ? list_rows() : table_.refresh(); });
  document.show_variable.connect([this](Index variable) {
    only_fixed_.set_active(false);
    search_.set_text(document_.outline->variable_name(variable));
    list_rows();
    editor_.edit(variable);
  });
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
    node.variable >= 0 ? arrow.clear()
                       : arrow.set_from_icon_name(is_expanded_[number] != 0 ? "pan-down-symbolic"
                                                                            : "pan-end-symbolic");
    arrow.set_margin_start(is_flat() ? 0 : 16 * node.depth);
    static_cast<Gtk::Label&>(*cell.get_last_child())
        .set_text(node.name.substr(is_flat() ? 0 : node.own_start));
  });
}

void VariablesPage::add_number_columns() {
  const auto add = [this](const char* title, int width,
                          std::vector<double> qrcuda::State::*numbers) {
    table_.add_text(title, width, true, [this, numbers](int node) {
      const Index v = variable_at(node);
      return v < 0 ? ""
                   : document_.snapshot->number_text(v, (document_.snapshot->state.*numbers)[v]);
    });
  };
  add("Value", 150, &qrcuda::State::value);
  table_.add_text("Units", 110, false, [this](int node) {
    return variable_at(node) < 0 ? "" : document_.snapshot->unit_of(variable_at(node)).text;
  });
  add("Lower", 100, &qrcuda::State::lower);
  add("Upper", 100, &qrcuda::State::upper);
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

void VariablesPage::list_rows() {
  if (!document_.outline) return;
  std::vector<int> rows;
  if (is_flat()) {
    rows = document_.outline->search(search_.get_text());
    if (only_fixed_.get_active()) {
      std::erase_if(
          rows, [&](int node) { return document_.snapshot->state.fixed[variable_at(node)] == 0; });
    }
  } else {
    add_visible(0, rows);
  }
  count_.set_text(
      counted(is_flat() ? rows.size() : document_.outline->system.variable_count, "variable"));
  const bool is_exact =
      !rows.empty() && document_.outline->node(rows[0]).name == search_.get_text().raw();
  table_.set_rows(rows);
  if (is_exact) table_.select(0);
}

void VariablesPage::add_visible(int node, std::vector<int>& rows) const {
  for (const int child : document_.outline->node(node).children) {
    rows.push_back(child);
    if (is_expanded_[child] != 0) add_visible(child, rows);
  }
}

void VariablesPage::toggle(int node) {
  std::vector<int> below;
  add_visible(node, below);
  const size_t position = std::ranges::find(table_.rows(), node) - table_.rows().begin() + 1;
  is_expanded_[node] ^= 1;
  is_expanded_[node] != 0 ? table_.replace(position, 0, below)
                          : table_.replace(position, below.size(), {});
  table_.refresh();
}

}  // namespace qrcuda::gui
