#include "gui/document/text_format.hpp"

#include <fmt/core.h>
#include <glibmm/convert.h>

#include <array>
#include <set>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda::gui {
namespace {

constexpr std::array<std::pair<const char*, std::string_view>, 3> marked_encodings{
    {{"UTF-8", "\xEF\xBB\xBF"}, {"UTF-16LE", "\xFF\xFE"}, {"UTF-16BE", "\xFE\xFF"}}};
constexpr const char* latin_1 = "LATIN1";

bool is_valid_text(std::string_view text) {
  return text.empty() || g_utf8_validate_len(text.data(), text.size(), nullptr) != FALSE;
}

// Calls `take` with each line and its end, which for the last is empty.
template <class Take>
void for_each_line(std::string_view text, const Take& take) {
  for (size_t end = 0; (end = text.find_first_of("\r\n")) != std::string_view::npos;) {
    const size_t length = text.substr(end).starts_with("\r\n") ? 2 : 1;
    take(text.substr(0, end), text.substr(end, length));
    text.remove_prefix(end + length);
  }
  take(text, "");
}

std::string common_line_end(std::string_view text) {
  std::set<std::string_view> ends;
  for_each_line(text, [&](std::string_view, std::string_view end) { ends.insert(end); });
  ends.erase("");
  return ends.empty() ? "\n" : ends.size() == 1 ? std::string(*ends.begin()) : "";
}

void refuse_beyond_latin_1(const std::string& file, const Glib::ustring& text) {
  SourcePosition place{file, 1, 0};
  for (const gunichar letter : text) {
    ++place.column;
    if (letter == '\n') place = {file, place.line + 1, 0};
    if (letter <= 0xFF) continue;
    throw InputError(place, fmt::format("the file is not saved, as it is in Latin-1, which has no "
                                        "{}; write that in other letters",
                                        Glib::ustring(1, letter).raw()));
  }
}

}  // namespace

TextFormat::TextFormat(std::string_view bytes)
    : encoding_(is_valid_text(bytes) ? "UTF-8" : latin_1) {
  for (const auto& [encoding, mark] : marked_encodings) {
    if (!bytes.starts_with(mark) || !to_utf8(bytes, encoding)) continue;
    encoding_ = encoding;
    byte_order_mark_ = mark;
  }
  line_end_ = common_line_end(to_utf8(bytes, encoding_.c_str()).value_or(""));
}

std::string TextFormat::decode(const std::string& file, std::string_view bytes) const {
  const auto text = to_utf8(bytes.substr(byte_order_mark_.size()), encoding_.c_str());
  if (!text || !is_valid_text(*text)) throw InputError({file}, "this is not a text file");
  return *text;
}

std::string TextFormat::encode(const std::string& file, std::string_view text) const {
  const std::string lines = with_own_line_ends(text);
  if (encoding_ == latin_1) refuse_beyond_latin_1(file, lines);
  return byte_order_mark_ + Glib::convert(lines, encoding_, "UTF-8");
}

std::string TextFormat::with_own_line_ends(std::string_view text) const {
  std::string lines;
  for_each_line(text, [&](std::string_view line, std::string_view end) {
    lines.append(line).append(end.empty() || line_end_.empty() ? end : line_end_);
  });
  return lines;
}

std::string TextFormat::description() const {
  return fmt::format("{}, {}", encoding_ == latin_1 ? "Latin-1" : encoding_,
                     line_end_ == "\n"     ? "LF"
                     : line_end_ == "\r\n" ? "CR LF"
                     : line_end_ == "\r"   ? "CR"
                                           : "mixed line ends");
}

}  // namespace qrcuda::gui
