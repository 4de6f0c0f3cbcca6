#include "hosts/session/stored/stored_json.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda {
namespace {

nlohmann::json parse_stored(const std::string& file, std::string_view text) {
  if (trimmed(text).empty()) throw InputError({file}, "the file is empty");
  try {
    return nlohmann::json::parse(text, nullptr, true, true);
  } catch (const nlohmann::json::parse_error& error) {
    const std::string_view before = text.substr(0, error.byte - 1);
    const std::string_view reason = error.what();
    throw InputError({file, int(std::ranges::count(before, '\n')) + 1,
                      int(before.size() - (before.rfind('\n') + 1)) + 1},
                     error.byte > text.size()
                         ? "the file ends too early; was it cut off?"
                         : "this is not JSON" + as_utf8(reason.substr(reason.find(": "), 200)));
  } catch (const nlohmann::json::out_of_range&) {
    throw InputError({file}, "a number in it is too large");
  }
}

}  // namespace

nlohmann::json parse_stored_json(const std::filesystem::path& file, std::string_view bytes,
                                 const std::string& format, int newest) {
  nlohmann::json json = parse_stored(file.string(), decoded(file.string(), bytes));
  if (!json.is_object() || json["format"] != format)
    throw InputError({file.string()}, fmt::format("this is not in the format {:?}", format));
  if (!json["version"].is_number() || json["version"] < 1)
    throw InputError({file.string()}, "its \"version\" is missing");
  if (json["version"] > newest) {
    throw InputError({file.string()},
                     fmt::format("a later qrcuda wrote it, in version {} of the format; this one "
                                 "reads up to version {}",
                                 json["version"].dump(), newest));
  }
  return json;
}

}  // namespace qrcuda
