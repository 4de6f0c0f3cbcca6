#include "gui/widgets/table.hpp"

#include <numeric>

namespace qrcuda::gui {
namespace {

class Item : public Glib::Object {
 public:
  explicit Item(int number) : row(number) {}

  int row;
};

}  // namespace

// GLib needs the interface before the object.
class Table::Rows : public Gio::ListModel, public Glib::Object {
 public:
  Rows() : Glib::ObjectBase(typeid(Rows)) {}

  // None is shown yet.
  void assign(const std::vector<int>& rows) {
    numbers = rows;
    items_changed(0, std::exchange(shown_, 0), 0);
  }

  void replace(size_t position, size_t removed, const std::vector<int>& added) {
    show(numbers.size());
    const auto first = numbers.begin() + ptrdiff_t(position);
    numbers.insert(numbers.erase(first, first + ptrdiff_t(removed)), added.begin(), added.end());
    shown_ = numbers.size();
    items_changed(position, removed, added.size());
  }

  void show(size_t least) {
    const size_t before = std::exchange(shown_, std::min(std::max(least, shown_), numbers.size()));
    if (shown_ > before) items_changed(before, 0, shown_ - before);
  }

  // GTK makes widgets for some 200 rows, which would stop the window for a moment if done at once.
  // Returns whether any are left.
  bool show_more() {
    constexpr size_t step = 32, most_with_widgets = 220;
    show(shown_ < most_with_widgets ? shown_ + step : numbers.size());
    return shown_ < numbers.size();
  }

  std::vector<int> numbers;

 private:
  GType get_item_type_vfunc() override { return G_TYPE_OBJECT; }
  guint get_n_items_vfunc() override { return shown_; }
  gpointer get_item_vfunc(guint position) override {
    return position < shown_ ? (new Item(numbers[position]))->gobj() : nullptr;
  }

  size_t shown_ = 0;
};

Table::Table(const std::string& name)
    : rows_(Glib::make_refptr_for_instance(new Rows)),
      selection_(Gtk::SingleSelection::create(rows_)) {
  set_name(name);
  selection_->set_autoselect(false);
  selection_->set_can_unselect(true);
  selection_->property_selected().signal_changed().connect([this] {
    if (selection_->get_selected() < rows().size())
      selected.emit(rows()[selection_->get_selected()]);
  });
  view_.set_model(selection_);
  view_.set_reorderable(false);
  view_.add_css_class("data-table");
  view_.signal_activate().connect([this](guint position) { activated.emit(rows()[position]); });
  set_child(view_);
  set_expand();
  set_has_frame();
}

Table::~Table() { set_rows({}); }

void Table::add_column(const std::string& title, int width, std::function<Gtk::Widget*()> make,
                       const Fill& fill) {
  using ListItem = Glib::RefPtr<Gtk::ListItem>;
  const auto factory = Gtk::SignalListItemFactory::create();
  factory->signal_setup().connect(
      [make = std::move(make)](const ListItem& item) { item->set_child(*make()); });
  factory->signal_bind().connect([this, fill](const ListItem& item) {
    const int row = dynamic_cast<Item&>(*item->get_item()).row;
    if (!are_rows_stale_) fill(*item->get_child(), row);
    cells_[item->get_child()] = {row, fill};
  });
  factory->signal_unbind().connect(
      [this](const ListItem& item) { cells_.erase(item->get_child()); });
  const auto column = Gtk::ColumnViewColumn::create(title, factory);
  column->set_fixed_width(width > 0 ? width : 160);  // Or every cell would be measured.
  column->set_expand(width == 0);
  column->set_resizable();
  view_.append_column(column);
}

void Table::add_text(const std::string& title, int width, bool is_number,
                     std::function<std::string(int row)> text) {
  const auto make = [is_number] {
    Gtk::Label& label = make_label("", is_number ? "numeric" : nullptr);
    label.set_xalign(is_number ? 1 : 0);
    return &label;
  };
  add_column(title, width, make, [text = std::move(text)](Gtk::Widget& cell, int row) {
    static_cast<Gtk::Label&>(cell).set_text(text(row));
  });
}

void Table::remove_columns() {
  set_rows({});
  while (const auto last = view_.get_columns()->get_object(0))
    view_.remove_column(std::dynamic_pointer_cast<Gtk::ColumnViewColumn>(last));
  cells_.clear();
}

void Table::scroll_to_last_column() {
  Glib::signal_idle().connect_once(sigc::track_obj(
      [this] { get_hadjustment()->set_value(get_hadjustment()->get_upper()); }, *this));
}

Gtk::Widget* Table::cell_of(int row, const std::string& name) const {
  for (const auto& [cell, bound] : cells_) {
    if (bound.row == row && cell->get_name().raw() == name) return const_cast<Gtk::Widget*>(cell);
  }
  return nullptr;
}

const std::vector<int>& Table::rows() const { return rows_->numbers; }

void Table::set_rows(const std::vector<int>& rows) {
  // GTK would look through all the new rows for the one that is selected.
  are_rows_stale_ = true;
  selection_->set_selected(GTK_INVALID_LIST_POSITION);
  are_rows_stale_ = false;
  if (rows == rows_->numbers) return refresh();
  showing_.disconnect();
  rows_->assign(rows);
  if (rows_->show_more()) {
    showing_ = Glib::signal_idle().connect([this] { return rows_->show_more(); });
  }
  get_vadjustment()->set_value(0);
}

void Table::set_row_count(size_t count) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  set_rows(rows);
}

void Table::select(size_t position) {
  rows_->show(position + 1);
  selection_->set_selected(position);
}

void Table::replace(size_t position, size_t removed, const std::vector<int>& added) {
  rows_->replace(position, removed, added);
}

// While a cell is filled it has no row, so its own handlers know that the user did nothing.
void Table::refresh() {
  for (auto& [cell, bound] : cells_) {
    const int row = std::exchange(bound.row, -1);
    bound.fill(const_cast<Gtk::Widget&>(*cell), row);
    bound.row = row;
  }
}

int Table::row_of(const Gtk::Widget& cell) const {
  const auto found = cells_.find(&cell);
  return found == cells_.end() ? -1 : found->second.row;
}

}  // namespace qrcuda::gui
