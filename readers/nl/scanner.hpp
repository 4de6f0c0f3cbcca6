#pragma once

#include <charconv>
#include <cstring>
#include <string>
#include <string_view>

#include "support/error.hpp"
#include "system/operator.hpp"

namespace qrcuda::nl {

// The items of an .nl file, text or binary. Every failure is an InputError with its place.
class Scanner {
 public:
  Scanner(std::string file, std::string_view content);

  // After the header, which is always text.
  void switch_to_binary(bool swap_bytes);

  // The letter that opens a segment or an expression node, or '\0' at the end of the file.
  char letter() {
    item_ = next_;
    if (next_ == end_) return '\0';
    if (binary_ || *next_ > '#') return *next_++;
    return letter_after_blanks();
  }
  Index integer() { return binary_ ? raw<std::int32_t>() : text_integer(); }
  Index short_integer() { return binary_ ? raw<std::int16_t>() : text_integer(); }
  // An integer in [0, limit).
  Index index(Index limit, std::string_view what) {
    const Index value = integer();
    if (value < 0 || value >= limit) fail_range(value, limit, what);
    return value;
  }
  // A count of items that are yet to be read, so one that the rest of the file can hold.
  Index count(std::string_view what);
  double real();
  std::string_view name();
  // Its length, a colon, and any bytes.
  std::string_view string();
  bool line_has_more();
  void end_line() {
    if (binary_) return;
    if (next_ != end_ && *next_ == '\n') {
      ++next_;
    } else {
      end_line_after_blanks();
    }
  }
  void skip_line();

  size_t bytes_left() const { return end_ - next_; }
  size_t offset() const { return item_ - begin_; }
  SourcePosition position(size_t offset) const;
  [[noreturn]] void fail(std::string_view message) const;

 private:
  void skip_blanks() {
    while (next_ != end_ && (*next_ == ' ' || *next_ == '\t' || *next_ == '\r')) ++next_;
    item_ = next_;
  }
  Index text_integer() {
    skip_blanks();
    Index value = 0;
    const auto [stop, error] = std::from_chars(next_, end_, value);
    if (error != std::errc{}) fail_expected("a whole number");
    next_ = stop;
    return value;
  }
  template <class T>
  T raw() {
    T value;
    read_bytes(&value, sizeof value);
    return value;
  }
  void read_bytes(void* target, size_t size);
  char letter_after_blanks();
  void end_line_after_blanks();
  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_range(Index value, Index limit, std::string_view what) const;

  std::string file_;
  const char* begin_;
  const char* end_;
  const char* next_;
  const char* item_;  // The start of the item last read.
  bool binary_ = false;
  bool swap_bytes_ = false;
};

}  // namespace qrcuda::nl
