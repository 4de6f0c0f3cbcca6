#pragma once

#include "gui/document/document.hpp"
#include "gui/widgets/widgets.hpp"

namespace qrcuda::gui {

// Buttons that lead to the first few of some variables or equations.
void add_variable_links(Gtk::Box& box, Document& document, std::span<const Index> variables,
                        size_t most);
void add_equation_links(Gtk::Box& box, Document& document, std::span<const Index> equations,
                        size_t most);

}  // namespace qrcuda::gui
