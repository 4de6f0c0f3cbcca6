#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/error.hpp"
#include "core/system/operator.hpp"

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
  double real() {
    if (binary_) return any_real();
    // Most are small whole numbers, which need none of the work of rounding.
    skip_blanks();
    const bool is_negative = next_ != end_ && *next_ == '-';
    const char* digits = next_ + (is_negative ? 1 : 0);
    Index whole = 0;
    const char* stop = read_digits(digits, whole);
    if (stop != nullptr && end_ - stop > 2 && stop[0] == '.' && stop[1] == '0') stop += 2;
    if (stop == nullptr || static_cast<unsigned char>(*stop) > ' ') return any_real();
    next_ = stop;
    return is_negative ? -double(whole) : whole;
  }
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

  // The rest of a text file, in about so many pieces that begin with C or J segments.
  std::vector<Scanner> split(int count) const;

  size_t bytes_left() const { return end_ - next_; }
  size_t offset() const { return item_ - begin_; }
  SourcePosition position(size_t offset) const;
  [[noreturn]] void fail(std::string_view message) const;

 private:
  void skip_blanks() {
    while (next_ != end_ && (*next_ == ' ' || *next_ == '\t' || *next_ == '\r')) ++next_;
    item_ = next_;
  }
  // Returns where up to nine digits end, which is before the file does; else null.
  const char* read_digits(const char* first, Index& value) const {
    if (end_ - first < 10) return nullptr;
    const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
    const char* stop = first;
    for (; stop < first + 9 && is_digit(*stop); ++stop) value = 10 * value + (*stop - '0');
    return stop == first || is_digit(*stop) ? nullptr : stop;
  }
  Index text_integer() {
    skip_blanks();
    Index value = 0;
    const char* stop = read_digits(next_, value);
    if (stop == nullptr) return any_integer();
    next_ = stop;
    return value;
  }
  Index any_integer();
  double any_real();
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
