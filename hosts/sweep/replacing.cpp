#include "hosts/sweep/replacing.hpp"

#include <fmt/core.h>
#include <sys/file.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda::sweep {
namespace fs = std::filesystem;
namespace {

// Empty for a pipe, whose content reading would take.
std::string first_bytes(const fs::path& path) {
  std::string bytes(64, '\0');
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return "";
  bytes.resize(
      std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::int64_t count_rows(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return std::count(std::istreambuf_iterator<char>(file), {}, '\n') - 1;
}

fs::path free_name(const fs::path& path, std::string_view word) {
  for (int number = 1;; ++number) {
    fs::path name = path;
    name.replace_extension(fmt::format(".{}{}{}", word, number == 1 ? "" : std::to_string(number),
                                       path.extension().string()));
    if (!fs::exists(name)) return name;
  }
}

// Files are replaced and never rewritten, so a link is as good as a copy.
void link_or_copy(const fs::path& from, const fs::path& to) {
  std::error_code error;
  fs::create_hard_link(fs::canonical(from), to, error);
  if (error) fs::copy_file(from, to, fs::copy_options::overwrite_existing, error);
  if (error) fail_to("write", to, error.value());
}

}  // namespace

// By its text, so that a case is safe in any encoding, and also while it has a typing mistake.
void refuse_to_replace_case(const fs::path& path) {
  const std::string start = first_bytes(path);
  const bool is_results =
      start.starts_with("{\"columns\":") || start.starts_with("{\n  \"status\":");
  if (start.empty() || is_results || lower_case(path.extension().string()) != ".json") return;
  std::string text = read_file(path);
  std::erase(text, '\0');
  for (const char* kind : {"case", "units"}) {
    if (text.find(fmt::format("\"qrcuda {}\"", kind)) == std::string::npos) continue;
    throw InputError(
        {path.string()},
        fmt::format("the results would replace the saved {}; give them another name", kind));
  }
}

bool has_results(const fs::path& path) {
  static const std::regex failure("^\\{\n  \"status\": \"(?!converged)");
  const std::string start = first_bytes(path);
  return !start.empty() && !std::regex_search(start, failure);
}

fs::path record_of(const fs::path& path) { return path.string() + ".sweep"; }

nlohmann::ordered_json read_record(const fs::path& path) {
  auto record = nlohmann::ordered_json::parse(read_file(record_of(path)), nullptr, false);
  return record.is_object() && record["format"] == "qrcuda sweep" ? record : nullptr;
}

File open_locked(const fs::path& path) {
  File file(std::fopen(path.c_str(), "ae"));
  if (!file) fail_to("write", path, errno);
  if (flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw InputError({path.string()}, "another sweep is writing it");
  return file;
}

fs::path keep_copy(const fs::path& path, std::string_view word) {
  fs::path copy = free_name(path, word);
  if (fs::is_regular_file(record_of(path))) write_file(record_of(copy), read_file(record_of(path)));
  link_or_copy(path, copy);
  return copy;
}

bool keep_unfinished(const fs::path& path, Say say, std::int64_t scenarios) {
  if (!fs::is_regular_file(path) || !fs::is_regular_file(record_of(path))) return false;
  nlohmann::ordered_json record = read_record(path);
  const bool is_damaged = record.is_null();
  if (scenarios > 0) record["scenarios"] = scenarios;
  const bool is_counted = record["scenarios"].is_number();
  const std::int64_t rows = count_rows(path);
  if (rows <= 0 || (is_counted && record["scenarios"] <= rows)) return false;
  say(fmt::format("{} has {} of a sweep that {}. It is kept as {}, {}.", path.string(),
                  counted(rows, "row"), is_counted ? "is unfinished" : "may be unfinished",
                  keep_copy(path, "partial").string(),
                  is_damaged ? "but its .sweep file is damaged" : "which --resume can complete"));
  return true;
}

std::string note_of_previous(const fs::path& copy) {
  return fmt::format("These results are incomplete, so the earlier ones are kept as {}.",
                     copy.string());
}

void keep_previous(const fs::path& path, Say say) {
  if (has_results(path)) say(note_of_previous(keep_copy(path, "previous")));
}

void write_results(const fs::path& path, std::string_view content, Say say) {
  refuse_to_replace_case(path);
  const bool is_of_sweep = fs::is_regular_file(path) && fs::is_regular_file(record_of(path));
  const File lock = is_of_sweep ? open_locked(path) : nullptr;
  keep_unfinished(path, say);
  write_file(path, content);
  if (is_of_sweep) fs::remove(record_of(path));
}

}  // namespace qrcuda::sweep
