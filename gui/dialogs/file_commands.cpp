#include "gui/dialogs/file_commands.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "gui/document/resources.hpp"

namespace qrcuda::gui {
namespace {

// Renaming a draft would replace even a file that is marked read-only.
bool is_protected(const std::filesystem::path& file) {
  return is_example(file) || (access(file.c_str(), W_OK) != 0 && errno != ENOENT);
}

}  // namespace

void FileCommands::ask_for_new() {
  const auto create = [this](const Path& file) {
    document_.submit(Document::saving, [this, file] {
      write_file(file, new_model_text());
      return [this, file] {
        document_.open(file, "");
        document_.when_idle([this, file] { document_.show_source.emit({file, 1, 1}); });
      };
    });
  };
  guard([this, create] {
    choose_file(window_, {"Name the new model's file", {".a4c"}, document_.file, "model.a4c"},
                create);
  });
}

void FileCommands::ask_to_open() {
  choose_file(window_, {"Open a model or a case", {".a4c", ".a4l", ".nl", ".json"}, document_.file},
              [this](const std::filesystem::path& file) { open(file); });
}

void FileCommands::open(const std::filesystem::path& file) {
  guard([this, file] { document_.open(file, ""); });
}

void FileCommands::ask_to_load() {
  choose_file(window_, {"Load a case into this model", {".json"}, document_.file},
              [this](const std::filesystem::path& file) { document_.load_case(file); });
}

void FileCommands::save(const Action& then) {
  document_.case_file.empty() ? save_as(then) : document_.save_case(document_.case_file, then);
}

void FileCommands::save_as(const Action& then) {
  std::filesystem::path usual = document_.case_file.empty() ? document_.file : document_.case_file;
  usual.replace_extension(".json");
  choose_file(window_, {"Save the case", {".json"}, usual, usual.filename()},
              [this, then](const std::filesystem::path& file) { document_.save_case(file, then); });
}

void FileCommands::ask_to_export() {
  choose_file(window_, {"Export all values", {".csv"}, document_.file, "values.csv"},
              [this](const std::filesystem::path& file) { document_.export_values(file); });
}

void FileCommands::save_source(const Source& source, const Action& then) {
  if (is_protected(source.path)) return save_source_as(source, then);
  const Path path = source.path;
  sources_.save(path, {path, then, [=, this] { ask_to_replace(path, then); }});
}

void FileCommands::save_source_as(const Source& source, const Action& then) {
  const Path path = source.path;
  const auto save_to = [=, this](const Path& target) {
    const bool is_required = sources_.find(document_.file) != sources_.find(path);
    sources_.save(path, {target, [=, this] {
                           then();
                           if (!is_required || target == path) return;
                           document_.when_idle([this] {
                             document_.said.emit(
                                 "The model reads the copy only once a REQUIRE names it.", false);
                           });
                         }});
  };
  const std::string title = is_protected(path) ? "Save a copy of your own" : "Save the source";
  const std::string extension = path.has_extension() ? lower_case(path.extension()) : ".a4c";
  choose_file(window_, {title, {extension}, path, path.filename()}, save_to);
}

void FileCommands::ask_to_replace(const Path& path, const Action& then) {
  ask(as_utf8(path.filename().string()) + " has changed on disk",
      "Replacing it loses what another program has written there.",
      {"replace", "_Replace",
       [=, this] {
         sources_.save(path, {path, then});
       }},
      {"save copy", "_Save as…", [=, this] {
         if (const Source* source = sources_.find(path)) save_source_as(*source, then);
       }});
}

void FileCommands::guard(const Action& then) {
  document_.finish_edits.emit();
  std::vector<std::string> names;
  for (const Source& source : sources_.all()) {
    if (source.is_modified()) names.push_back(source.name());
  }
  if (names.empty()) return guard_case(then);
  // The text goes only at the very end, as the next question can still be cancelled.
  const Action discard = [=, this] {
    sources_.discard_edits();
    then();
  };
  ask(fmt::format("Save {} first?", fmt::join(names, ", ")),
      "Your changes to the text will be lost unless you save them.",
      {"discard", "_Discard", [=, this] { guard_case(discard); }},
      {"save", "_Save", [=, this] { save_sources([=, this] { guard_case(then); }); }});
}

// The model is not reloaded, as it is about to go; but the user may yet cancel that.
void FileCommands::save_sources(const Action& then) {
  const Source* source = sources_.first_modified();
  if (source == nullptr) return then();
  save_source(*source, [=, this, path = source->path] {
    if (const Source* saved = sources_.find(path)) sources_.changed_on_disk.emit(*saved);
    save_sources(then);
  });
}

void FileCommands::guard_case(const Action& then) {
  if (!document_.is_modified()) return then();
  ask("Save the case first?",
      "Its values or settings have changed, and will be lost unless you save them.",
      {"discard", "_Discard", then}, {"save", "_Save", [=, this] { save(then); }});
}

void FileCommands::ask(const std::string& question, const std::string& reason, const Answer& rash,
                       const Answer& safe) {
  using Response = Gtk::ResponseType;
  // The last question may be the one that is being answered, so it goes later.
  Glib::signal_idle().connect_once([last = std::move(question_)] {});
  question_ = std::make_shared<Gtk::MessageDialog>(
      window_, question, false, Gtk::MessageType::QUESTION, Gtk::ButtonsType::NONE, true);
  question_->set_secondary_text(reason);
  question_->add_button(rash.label, Response::REJECT)->set_name(rash.name);
  question_->add_button("_Cancel", Response::CANCEL)->set_name("cancel");
  question_->add_button(safe.label, Response::ACCEPT)->set_name(safe.name);
  question_->set_default_response(Response::ACCEPT);
  question_->set_hide_on_close();
  question_->signal_response().connect([this, rash, safe](int response) {
    question_->hide();
    if (response == Response::ACCEPT) safe.action();
    if (response == Response::REJECT) rash.action();
  });
  question_->present();
}

}  // namespace qrcuda::gui
