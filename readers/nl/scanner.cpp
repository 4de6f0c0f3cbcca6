#include "readers/nl/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace qrcuda::nl {

Scanner::Scanner(std::string file, std::string_view content)
    : file_(std::move(file)),
      begin_(content.data()),
      end_(begin_ + content.size()),
      next_(begin_),
      item_(begin_) {}

void Scanner::switch_to_binary(bool swap_bytes) {
  binary_ = true;
  swap_bytes_ = swap_bytes;
}

Index Scanner::count(std::string_view what) {
  const Index value = integer();
  if (value < 0 || size_t(value) > bytes_left()) {
    fail(fmt::format("the file is too short for {} {}; was it cut off?", value, what));
  }
  return value;
}

std::vector<Scanner> Scanner::split(int count) const {
  const auto begins_segment = [](char a, char b) { return a == '\n' && (b == 'C' || b == 'J'); };
  const size_t share = bytes_left() / count;
  std::vector<Scanner> pieces{*this};
  while (!binary_ && pieces.back().bytes_left() > share) {
    const char* cut = std::adjacent_find(pieces.back().next_ + share, end_, begins_segment);
    if (cut == end_) break;
    pieces.back().end_ = cut + 1;
    pieces.push_back(*this);
    pieces.back().next_ = cut + 1;
  }
  return pieces;
}

Index Scanner::any_integer() {
  Index value = 0;
  const auto [stop, error] = std::from_chars(next_, end_, value);
  if (error != std::errc{}) fail_expected("a whole number");
  next_ = stop;
  return value;
}

double Scanner::any_real() {
  double value = 0;
  if (binary_) {
    value = raw<double>();
  } else {
    if (next_ != end_ && *next_ == '+') ++next_;
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error == std::errc::result_out_of_range) fail("this number is out of range");
    if (error != std::errc{}) fail_expected("a number");
    next_ = stop;
  }
  if (std::isnan(value)) fail("this value is NaN");
  return value;
}

std::string_view Scanner::name() {
  if (binary_) {
    const Index length = count("characters");
    next_ += length;
    return {next_ - length, next_};
  }
  skip_blanks();
  next_ = std::find_if(next_, end_, [](unsigned char c) { return c <= ' '; });
  return {item_, next_};
}

std::string_view Scanner::string() {
  if (binary_) return name();
  const Index length = count("characters");
  if (size_t(length) == bytes_left() || *next_ != ':') fail_expected("a length and a colon");
  next_ += length + 1;
  return {next_ - length, next_};
}

bool Scanner::line_has_more() {
  skip_blanks();
  return next_ != end_ && *next_ != '\n' && *next_ != '#';
}

void Scanner::skip_line() {
  const void* newline = std::memchr(next_, '\n', bytes_left());
  next_ = newline == nullptr ? end_ : static_cast<const char*>(newline) + 1;
}

SourcePosition Scanner::position(size_t offset) const {
  if (binary_) return {fmt::format("{}: byte {}", file_, offset)};
  const std::string_view before(begin_, offset);
  return {file_, static_cast<int>(std::ranges::count(before, '\n')) + 1,
          static_cast<int>(offset - (before.rfind('\n') + 1)) + 1};
}

void Scanner::fail(std::string_view message) const {
  throw InputError(position(offset()), std::string(message));
}

void Scanner::read_bytes(void* target, size_t size) {
  item_ = next_;
  if (bytes_left() < size) fail("the file ends too early; was it cut off?");
  auto* bytes = static_cast<char*>(target);
  std::memcpy(bytes, next_, size);
  if (swap_bytes_) std::reverse(bytes, bytes + size);
  next_ += size;
}

char Scanner::letter_after_blanks() {
  while (!line_has_more() && next_ != end_) skip_line();
  return next_ == end_ ? '\0' : *next_++;
}

void Scanner::end_line_after_blanks() {
  if (line_has_more()) fail_expected("the end of the line");
  skip_line();
}

void Scanner::fail_expected(std::string_view what) const {
  if (item_ == end_) fail(fmt::format("expected {}, but the file ends; was it cut off?", what));
  const std::string_view rest(item_, std::min<size_t>(20, end_ - item_));
  fail(fmt::format("expected {}, found {:?}", what, rest.substr(0, rest.find_first_of("\r\n"))));
}

void Scanner::fail_range(Index value, Index limit, std::string_view what) const {
  fail(fmt::format("there is no {} {}: the header declares {}", what, value, limit));
}

}  // namespace qrcuda::nl
