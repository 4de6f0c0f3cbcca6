#include "gui/document/recent_files.hpp"

#include <gtkmm.h>

namespace qrcuda::gui {
namespace {

constexpr const char* program_name = "qrcuda-gui";

}  // namespace

RecentFiles::RecentFiles(Document& document) {
  document.used_file.connect([this](const std::filesystem::path& file) { remember(file); });
  read();
}

void RecentFiles::remember(const std::filesystem::path& file) {
  Gtk::RecentManager::Data data;
  data.mime_type = file.extension() == ".json" ? "application/json" : "text/plain";
  data.app_name = program_name;
  data.app_exec = std::string(program_name) + " %f";
  data.is_private = true;
  Gtk::RecentManager::get_default()->add_item(Gio::File::create_for_path(file)->get_uri(), data);
  read();
  changed.emit();
}

void RecentFiles::read() {
  std::vector<Glib::RefPtr<Gtk::RecentInfo>> items = Gtk::RecentManager::get_default()->get_items();
  std::erase_if(items, [](const auto& item) {
    return !item->has_application(program_name) || !item->exists();
  });
  std::ranges::sort(items, [](const auto& a, const auto& b) {
    // gtkmm 4.8's get_modified() releases a date that it does not own.
    return g_date_time_compare(gtk_recent_info_get_modified(a->gobj()),
                               gtk_recent_info_get_modified(b->gobj())) > 0;
  });
  items.resize(std::min(items.size(), most));
  files_.clear();
  for (const auto& item : items)
    files_.emplace_back(Gio::File::create_for_uri(item->get_uri())->get_path());
}

}  // namespace qrcuda::gui
