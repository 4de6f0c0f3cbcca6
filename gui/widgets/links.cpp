#include "gui/widgets/links.hpp"

#include <fmt/core.h>

namespace qrcuda::gui {
namespace {

template <class Text>
void add_links(Gtk::Box& box, const char* name, std::span<const Index> items, size_t most,
               sigc::signal<void(Index)>& show, const Text& text_of) {
  for (const Index item : items.first(std::min(most, items.size()))) {
    Gtk::Button& link = make_button(name, "", [&show, item] { show.emit(item); });
    link.set_child(make_label(text_of(item)));
    link.set_tooltip_text(text_of(item));
    link.set_has_frame(false);
    link.set_halign(Gtk::Align::START);
    link.add_css_class("link");
    box.append(link);
  }
  if (items.size() > most)
    box.append(make_label(fmt::format("and {} more", items.size() - most), "dim-label"));
}

}  // namespace

void add_variable_links(Gtk::Box& box, Document& document, std::span<const Index> variables,
                        size_t most) {
  add_links(box, "variable link", variables, most, document.show_variable, [&](Index v) {
    const Snapshot& now = *document.snapshot;
    return fmt::format("{} = {} {}", document.outline->variable_name(v),
                       now.number_text(v, now.state.value[v]), now.unit_of(v).text);
  });
}

void add_equation_links(Gtk::Box& box, Document& document, std::span<const Index> equations,
                        size_t most) {
  add_links(box, "equation link", equations, most, document.show_equation,
            [&](Index e) { return document.outline->equation_name(e); });
}

}  // namespace qrcuda::gui
