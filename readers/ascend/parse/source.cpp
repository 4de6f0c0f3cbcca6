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

std::string shown(std::span<const Error> errors) {
  std::string text;
  for (const Error& error : errors.first(std::min(most_mistakes, errors.size()))) {
    text +=
        fmt::format("{}{}: {}{}", text.empty() ? "" : "\n", to_string(error.position().resolved()),
                    error.reason(), excerpt(error.position()));
  }
  return errors.size() > most_mistakes ? text + "\nFurther mistakes are left out." : text;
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

Error::Error(std::vector<Error> errors)
    : InputError(shown(errors)),
      cause(errors[0].cause),
      position_(errors[0].position_),
      reason_(errors[0].reason_),
      all_(std::make_shared<const std::vector<Error>>(std::move(errors))) {}

std::span<const Error> Error::others() const {
  return all_ ? std::span(*all_).subspan(1) : std::span<const Error>();
}

Error Error::reworded(std::string reason) const {
  std::vector<Error> errors{caused_by(cause, Error(position_, std::move(reason)))};
  errors.insert(errors.end(), others().begin(), others().end());
  Error result(std::move(errors));
  result.is_final = is_final;
  return result;
}

Error as_final(Error error) {
  error.is_final = true;
  return error;
}

Error caused_by(std::string cause, Error error) {
  error.cause = std::move(cause);
  return error;
}

Error for_lack_of_library(Position where, const std::string& reason) {
  return caused_by("atoms.a4l",
                   Error(where, reason + "; the usual ones come with REQUIRE \"atoms.a4l\";"));
}

}  // namespace qrcuda::ascend
