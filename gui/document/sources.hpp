#pragma once

#include <gtkmm.h>

#include <list>

#include "gui/document/document.hpp"
#include "gui/document/text_format.hpp"

namespace qrcuda::gui {

// One file of the model, as the user is editing it.
struct Source {
  std::filesystem::path path;
  Glib::RefPtr<Gtk::TextBuffer> text;  // A GtkSourceBuffer.
  std::optional<std::string> bytes;    // As last read or written; none before that.
  TextFormat format;
  std::string fault;  // Why it cannot be edited.
  Glib::RefPtr<Gio::FileMonitor> monitor;

  std::string name() const;
  bool is_editable() const { return bytes && fault.empty(); }
  bool is_modified() const { return text->get_modified(); }
};

// The files of the open model. Edits stay until they are saved or discarded, whatever happens on
// the disk.
class Sources {
 public:
  using Path = std::filesystem::path;
  struct Saving {
    Path target;           // The source's own file, or another that it moves to.
    Document::Reply then;  // Once it is saved.
    Document::Reply if_changed =
        {};  // Called instead if its file has changed; empty to replace it.
  };

  explicit Sources(Document& document);

  const std::list<Source>& all() const { return sources_; }
  Source* find(const Path& path);
  // Reads it, if it is not among them yet.
  Source& add(const Path& path);
  // Null if there is none.
  Source* first_modified();

  void save(const Path& path, const Saving& saving);
  // Takes the text on the disk, as an edit that can be undone.
  void revert(const Path& path);
  void discard_edits();

  // `changed` tells of the list and of each source's state, and `was_read` of a source's new text.
  sigc::signal<void()> changed;
  sigc::signal<void(const Source&)> was_read, changed_on_disk;

 private:
  void follow_model();
  void watch(Source& source);
  // `then` gets the source and its file's bytes, if it is still among them.
  void read(const Path& path, std::function<void(Source&, const std::string&)> then);
  void take(Source& source, const std::string& bytes);
  // Takes them unless the user has edits. Returns whether they are news.
  bool catch_up(Source& source, const std::string& bytes);
  void compare_with_disk(const Path& path);
  void finish_saving(Source& source, const Path& target, const std::string& text);

  Document& document_;
  Path followed_;
  std::list<Source> sources_;
};

}  // namespace qrcuda::gui
