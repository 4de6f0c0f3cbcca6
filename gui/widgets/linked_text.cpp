#include "gui/widgets/linked_text.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/document/places.hpp"

namespace qrcuda::gui {

LinkedText::LinkedText(Document& document, const std::string& message) : document_(document) {
  wrap_as_paragraph(*this);
  signal_activate_link().connect(
      [this](const Glib::ustring& address) {
        const SourcePosition place = places_.at(std::stoul(address.raw()));
        document_.show_source.emit(place);
        return true;
      },
      false);
  set_message(message);
}

void LinkedText::set_message(const std::string& message) {
  const std::string text = as_utf8(message);
  const auto piece = [&](size_t start, size_t end) {
    return Glib::Markup::escape_text(text.substr(start, end - start)).raw();
  };
  std::string markup;
  size_t done = 0;
  places_.clear();
  for (const CitedPlace& place : places_in(text, document_.files())) {
    markup += fmt::format(R"({}<a href="{}">{}</a>)", piece(done, place.start), places_.size(),
                          piece(place.start, place.end));
    places_.push_back(place.position);
    done = place.end;
  }
  set_markup(markup + piece(done, text.size()));
  set_style(*this, "monospace", text.find('\n') != std::string::npos);
}

}  // namespace qrcuda::gui
