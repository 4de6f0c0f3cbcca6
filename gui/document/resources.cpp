#include "gui/document/resources.hpp"

#include <algorithm>
#include <sstream>

#include "core/support/file.hpp"
#include "core/support/module.hpp"
#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

std::string subject_of(const std::string& source) {
  const size_t opening = source.find("(*");
  if (opening == std::string::npos) return "";
  std::istringstream words(source.substr(opening + 2, source.find("*)", opening) - opening - 2));
  std::string sentence;
  for (std::string word; !sentence.ends_with('.') && words >> word;)
    sentence += (sentence.empty() ? "" : " ") + word;
  return as_utf8(sentence);
}

}  // namespace

std::filesystem::path examples_folder() { return installation_prefix() / "share/qrcuda/models"; }

std::filesystem::path manual_folder() { return installation_prefix() / "share/doc/qrcuda/docs"; }

std::filesystem::path language_folder() {
  return installation_prefix() / "share/qrcuda/gtksourceview";
}

std::vector<Example> list_examples() {
  std::error_code fault;
  const std::filesystem::path folder = std::filesystem::canonical(examples_folder(), fault);
  if (fault) fail_to("list the examples", examples_folder(), fault.value());
  std::vector<Example> examples;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == ".a4c")
      examples.push_back({entry.path(), subject_of(read_file(entry.path()))});
  }
  std::ranges::sort(examples, {}, &Example::file);
  return examples;
}

bool is_example(const std::filesystem::path& file) {
  std::error_code absent;
  return std::filesystem::equivalent(std::filesystem::canonical(file, absent).parent_path(),
                                     examples_folder(), absent);
}

std::string_view new_model_text() {
  return
#include "new_model.a4c.inc"
      ;
}

}  // namespace qrcuda::gui
