#include "gui/pages/source_page.hpp"

#include <fmt/core.h>

#include "core/support/text.hpp"
#include "gui/document/places.hpp"

namespace qrcuda::gui {

SourcePage::SourcePage(Document& document, Sources& sources)
    : Gtk::Box(Gtk::Orientation::VERTICAL, 8), document_(document), sources_(sources) {
  files_.set_name("source file");
  files_.property_selected().signal_changed().connect([this] {
    if (is_filling_) return;
    shown_ = listed_.at(files_.get_selected());
    update();
  });
  search_.set_name("source search");
  search_.property_placeholder_text() = "Find; Enter for the next";
  search_.set_size_request(260);
  search_.signal_search_changed().connect([this] { search(false); });
  // gtkmm 4.8 does not wrap this signal.
  const auto find_next = +[](SourcePage* page) { page->search(true); };
  g_signal_connect_swapped(search_.gobj(), "activate", GCallback(find_next), this);
  search_.signal_stop_search().connect([this] { view_.focus_text(); });
  remark_.set_name("source remark");
  remark_.set_hexpand();
  set_margin(8);
  append(make_row({&files_, &remark_, &search_, &make_action_button("revert-source", "Revert"),
                   &make_action_button("save-source", "Save and reload")}));
  append(view_);
  sources.changed.connect([this] { update(); });
  sources.was_read.connect([this](const Source& source) {
    mark_errors();
    if (awaited_ && sources_.find(awaited_->file) == &source) go_to(SourcePosition(*awaited_));
  });
  document.load_error_changed.connect([this] { mark_errors(); });
  signal_map().connect([this] { changed.emit(); });
  signal_unmap().connect([this] { changed.emit(); });
}

void SourcePage::update() {
  if (shown() == nullptr) shown_ = document_.file;
  const Source* source = shown();
  list_files();
  changed.emit();
  if (source == nullptr) return view_.show_text(nullptr, false);
  view_.show_text(source->text, source->is_editable());
  const std::string facts = fmt::format(
      "{} ({}){}", as_utf8(source->path.string()), source->format.description(),
      view_.can_highlight() ? "" : "; ascend.lang is not installed, so it has no colours");
  remark_.set_text(source->fault.empty() ? facts : source->fault);
}

void SourcePage::list_files() {
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> names;
  for (const Source& source : sources_.all()) {
    paths.push_back(source.path);
    names.push_back(source.name());
  }
  const size_t chosen = std::ranges::find(paths, shown() ? shown()->path : "") - paths.begin();
  is_filling_ = true;
  paths == listed_ ? files_.set_selected(chosen) : set_choices(files_, names, chosen);
  is_filling_ = false;
  listed_ = std::move(paths);
}

void SourcePage::go_to(const SourcePosition& position) {
  const Source& source = sources_.add(position.file);
  shown_ = source.path;
  update();
  const bool is_unread = !source.bytes && source.fault.empty();
  awaited_ = is_unread ? std::optional(position) : std::nullopt;
  if (!is_unread) view_.go_to(position);
}

void SourcePage::mark_errors() {
  const std::vector<CitedPlace> places = places_in(document_.load_error, document_.files());
  for (const Source& source : sources_.all()) {
    std::vector<int> lines;
    for (const CitedPlace& place : places) {
      if (sources_.find(place.position.file) == &source) lines.push_back(place.position.line);
    }
    SourceView::mark_errors(*source.text, lines);
  }
}

void SourcePage::search(bool skips_selection) {
  set_style(search_, "error", !view_.find(search_.get_text(), skips_selection));
}

}  // namespace qrcuda::gui
