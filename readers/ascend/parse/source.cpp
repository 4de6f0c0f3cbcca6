#include "readers/ascend/parse/source.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qrcuda::ascend {
namespace {

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// The part of the position's line that is before it.
std::string_view line_before(Position position) {
  const std::string_view before = std::string_view(position.file->text).substr(0, position.offset);
  return before.substr(before.rfind('\n') + 1);
}

std::string excerpt(Position position) {
  constexpr size_t margin = 100;
  std::string_view before = line_before(position);
  before.remove_prefix(before.size() - std::min(before.size(), margin));
  std::string_view after = std::string_view(position.file->text).substr(position.offset, margin);
  after = after.substr(0, after.find_first_of("\r\n"));
  std::string indent;
  for (const char byte : before) {
    if (starts_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return fmt::format("\n  {}{}\n  {}^", before, after, indent);
}

}  // namespace

SourcePosition Position::resolved() const {
  const auto lines = std::count(file->text.begin(), file->text.begin() + offset, '\n');
  const auto column = std::ranges::count_if(line_before(*this), starts_character);
  return {file->name, static_cast<int>(lines) + 1, static_cast<int>(column) + 1};
}

Error::Error(Position where, std::string reason)
    : InputError(where.resolved(), reason + excerpt(where)),
      position_(where),
      reason_(std::move(reason)) {}

}  // namespace qrcuda::ascend
