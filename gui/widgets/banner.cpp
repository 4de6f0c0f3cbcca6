#include "gui/widgets/banner.hpp"

#include <fmt/format.h>

#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

std::string first_lines(const std::string& message) {
  constexpr size_t most_lines = 9;
  const std::vector<std::string_view> lines = split(message, '\n');
  if (lines.size() <= most_lines) return message;
  return fmt::format("{}\nThe log has more.", fmt::join(std::span(lines).first(most_lines), "\n"));
}

}  // namespace

Banner::Banner(Document& document, Sources& sources)
    : Gtk::Box(Gtk::Orientation::HORIZONTAL, 8),
      document_(document),
      message_(document),
      reload_(make_button("reload", "Reload", [this] { document_.reload(); })) {
  message_.set_name("message");
  append(centred(message_));
  append(reload_);
  append(make_button("dismiss", "Dismiss", [this] { hide(); }));
  add_css_class("banner");
  hide();
  document.said.connect(
      [this](const std::string& message, bool is_error) { announce(message, is_error, false); });
  document.load_error_changed.connect([this] { hide(); });
  document.changed.connect([this] {
    // A solve that follows a refused edit must not hide that it was refused.
    if (has_css_class("alarm") && !document_.has_refused_edit) hide();
  });
  sources.changed_on_disk.connect([this](const Source& source) { tell_of_change(source); });
}

void Banner::announce(const std::string& message, bool is_error, bool offers_reload) {
  message_.set_message(first_lines(message));
  set_style(*this, "alarm", is_error);
  reload_.set_visible(offers_reload);
  show();
}

void Banner::tell_of_change(const Source& source) {
  const char* advice = source.is_modified()
                           ? " The Source page still has your text; Revert takes the disk's."
                       : document_.outline ? " Reloading keeps the values that you have changed."
                                           : "";
  announce(fmt::format("{} has changed on disk.{}", source.name(), advice), false, true);
}

}  // namespace qrcuda::gui
