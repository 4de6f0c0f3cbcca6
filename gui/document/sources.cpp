#include "gui/document/sources.hpp"

#include <gtksourceview/gtksource.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "gui/document/places.hpp"

namespace qrcuda::gui {
namespace {

// GTK lays out a line as a whole, and would stop the window for long over more.
constexpr size_t most_bytes = 4 << 20, most_bytes_in_a_line = 20'000;

void refuse_if_unwieldy(const std::string& file, std::string_view text) {
  const auto is_long = [](std::string_view line) { return line.size() > most_bytes_in_a_line; };
  if (text.size() > most_bytes || std::ranges::any_of(split(text, '\n'), is_long))
    throw InputError({file}, "the file or one of its lines is too long to edit in this window");
}

// A file that is gone has nothing to lose.
bool has_changed(const std::filesystem::path& path, const std::string& known) {
  std::error_code absent;
  return std::filesystem::exists(path, absent) && read_file(path) != known;
}

Glib::RefPtr<Gtk::TextBuffer> make_source_buffer() {
  gtk_source_init();
  return Glib::wrap(GTK_TEXT_BUFFER(gtk_source_buffer_new(nullptr)));
}

void replace_text(Gtk::TextBuffer& buffer, const std::string& text, bool can_be_undone) {
  const int line = buffer.get_insert()->get_iter().get_line();
  can_be_undone ? buffer.begin_user_action() : buffer.begin_irreversible_action();
  buffer.insert(buffer.erase(buffer.begin(), buffer.end()), text);
  can_be_undone ? buffer.end_user_action() : buffer.end_irreversible_action();
  buffer.place_cursor(buffer.get_iter_at_line(line));
  buffer.set_modified(false);
}

}  // namespace

std::string Source::name() const { return as_utf8(path.filename().string()); }

Sources::Sources(Document& document) : document_(document) {
  document.opened.connect([this] { follow_model(); });
  // Not every file system tells of changes, and the text must be that which was just compiled.
  document.load_error_changed.connect([this] {
    for (const Source& source : sources_) {
      if (source.bytes)
        read(source.path, [this](Source& own, const auto& bytes) { catch_up(own, bytes); });
    }
  });
}

Source* Sources::find(const Path& path) {
  const auto found = std::ranges::find_if(sources_, [&](const Source& source) {
    std::error_code absent;
    return source.path == path || std::filesystem::equivalent(source.path, path, absent);
  });
  return found == sources_.end() ? nullptr : &*found;
}

Source* Sources::first_modified() {
  const auto found = std::ranges::find_if(sources_, &Source::is_modified);
  return found == sources_.end() ? nullptr : &*found;
}

void Sources::follow_model() {
  if (std::exchange(followed_, document_.file) != document_.file)
    sources_.remove_if([](const Source& source) { return !source.is_modified(); });
  for (const Path& path : document_.files()) add(path);
  changed.emit();
}

Source& Sources::add(const Path& path) {
  if (Source* known = find(path)) return *known;
  Source& source = sources_.emplace_back(Source{path, make_source_buffer()});
  source.text->signal_modified_changed().connect([this] { changed.emit(); });
  if (const std::string_view text = built_in_text(path); !text.empty()) {
    source.fault = "This file is built into qrcuda, and cannot be changed.";
    replace_text(*source.text, std::string(text), false);
  } else {
    watch(source);
    // Those of an .nl model are only watched: a program writes them, and they may be huge.
    if (is_ascend_file(document_.file)) revert(path);
  }
  changed.emit();
  return source;
}

void Sources::watch(Source& source) {
  using Event = Gio::FileMonitor::Event;
  // It is a link's target that changes.
  std::error_code absent;
  const Path target = std::filesystem::canonical(source.path, absent);
  source.monitor = Gio::File::create_for_path(absent ? source.path : target)->monitor_file();
  source.monitor->signal_changed().connect(
      [this, path = source.path](const auto&, const auto&, Event event) {
        if (event == Event::CHANGES_DONE_HINT) compare_with_disk(path);
      });
}

void Sources::read(const Path& path, std::function<void(Source&, const std::string&)> then) {
  document_.submit(Document::reading, [this, path, then = std::move(then)]() -> Document::Reply {
    try {
      return [=, this, bytes = read_file(path)] {
        if (Source* source = find(path)) then(*source, bytes);
      };
    } catch (const InputError& error) {
      return [=, this, fault = as_utf8(error.what())] {
        Source* source = find(path);
        if (source == nullptr) return;
        if (source->bytes) return document_.said.emit(fault, true);
        source->fault = fault;
        changed.emit();
      };
    }
  });
}

void Sources::revert(const Path& path) {
  read(path, [this](Source& source, const std::string& bytes) { take(source, bytes); });
}

void Sources::take(Source& source, const std::string& bytes) {
  try {
    const TextFormat format(bytes);
    const std::string text = format.decode(source.path, bytes);
    refuse_if_unwieldy(source.path, text);
    source.format = format;
    source.fault.clear();
    replace_text(*source.text, text, source.bytes.has_value());
  } catch (const InputError& error) {
    if (source.is_modified()) return document_.said.emit(as_utf8(error.what()), true);
    source.fault = as_utf8(error.what());
    replace_text(*source.text, "", false);
  }
  source.bytes = bytes;
  changed.emit();
  was_read.emit(source);
}

bool Sources::catch_up(Source& source, const std::string& bytes) {
  if (source.bytes == bytes) return false;
  if (!source.is_modified()) take(source, bytes);
  return true;
}

void Sources::compare_with_disk(const Path& path) {
  if (const Source* source = find(path); source != nullptr && !is_ascend_file(document_.file))
    return changed_on_disk.emit(*source);
  read(path, [this](Source& source, const std::string& bytes) {
    if (catch_up(source, bytes)) changed_on_disk.emit(source);
  });
}

void Sources::discard_edits() {
  sources_.remove_if([](const Source& source) { return source.is_modified(); });
  follow_model();
}

void Sources::save(const Path& path, const Saving& saving) {
  const Source* source = find(path);
  if (source == nullptr || !source->is_editable()) return;
  // Only after a save that is in hand is it known what the file should have in it.
  if (document_.is_saving()) return document_.when_idle([=, this] { save(path, saving); });
  const auto write = [=, this, text = source->text->get_text().raw(), format = source->format,
                      known = source->bytes.value_or("")]() -> Document::Reply {
    if (saving.if_changed && has_changed(path, known)) return saving.if_changed;
    const std::string bytes = format.encode(path, text);
    write_file(saving.target, bytes);
    return [=, this] {
      Source* own = find(path);
      if (own == nullptr) return;
      own->bytes = bytes;
      finish_saving(*own, saving.target, text);
      saving.then();
    };
  };
  document_.submit(Document::saving, write);
}

void Sources::finish_saving(Source& source, const Path& target, const std::string& text) {
  if (source.path != target) {
    if (find(document_.file) == &source) document_.move_file(followed_ = target);
    sources_.remove_if(
        [&](const Source& other) { return other.path == target && !other.is_modified(); });
    source.path = target;
    watch(source);
  }
  // The user may have typed on meanwhile.
  source.text->set_modified(source.text->get_text().raw() != text);
  document_.logged.emit("Saved " + as_utf8(target.string()));
  changed.emit();
}

}  // namespace qrcuda::gui
