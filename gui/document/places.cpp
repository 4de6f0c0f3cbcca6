#include "gui/document/places.hpp"

#include <optional>
#include <regex>

#include "core/support/text.hpp"
#include "readers/ascend/parse/builtin_library.hpp"

namespace qrcuda::gui {
namespace {

std::optional<std::string> file_called(const std::string& name,
                                       std::span<const std::filesystem::path> files) {
  for (const std::filesystem::path& file : files) {
    if (as_utf8(file.string()) == name || as_utf8(file.filename().string()) == name) return file;
  }
  std::error_code absent;
  if (std::filesystem::is_regular_file(name, absent) || !built_in_text(name).empty()) return name;
  return std::nullopt;
}

}  // namespace

bool is_ascend_file(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension());
  return extension == ".a4c" || extension == ".a4l";
}

std::string_view built_in_text(const std::filesystem::path& file) {
  if (file.parent_path() != "<built-in>") return "";
  return ascend::builtin_file(file.filename().string()).value_or("");
}

std::vector<CitedPlace> places_in(const std::string& message,
                                  std::span<const std::filesystem::path> files) {
  static const std::regex ending(R"(\.(?:a4c|a4l|csv)(:(\d{1,9})(:(\d{1,9}))?))",
                                 std::regex::icase);
  std::vector<CitedPlace> places;
  if (files.empty() || !is_ascend_file(files.front())) return places;
  for (std::sregex_iterator found(message.begin(), message.end(), ending), last; found != last;
       ++found) {
    const size_t name_end = found->position(1);
    size_t start = message.rfind('\n', name_end) + 1;
    if (!places.empty()) start = std::max(start, places.back().end);
    // A path may have blanks and brackets in it, so the longest that names a file is taken.
    for (; start < name_end; start = std::min(message.find_first_of(" (", start), name_end) + 1) {
      const auto file = file_called(message.substr(start, name_end - start), files);
      if (!file) continue;
      const int column = (*found)[4].matched ? std::stoi(found->str(4)) : 1;
      places.push_back(
          {start, name_end + found->length(1), {*file, std::stoi(found->str(2)), column}});
      break;
    }
  }
  return places;
}

}  // namespace qrcuda::gui
