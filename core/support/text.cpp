#include "core/support/text.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "core/support/error.hpp"

namespace qrcuda {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blank = " \t\r\n";
  const size_t first = text.find_first_not_of(blank);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blank) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (size_t first = 0; first <= text.size(); first += pieces.back().size() + 1) {
    pieces.push_back(text.substr(first, text.find(separator, first) - first));
  }
  return pieces;
}

std::string lower_case(std::string text) {
  for (char& letter : text) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

double rounded(double value, int digits, double scale) {
  if (value == 0 || !std::isfinite(value)) return value;
  const auto order = [](double x) { return int(std::floor(std::log10(std::fabs(x)))); };
  if (std::fabs(scale) > std::fabs(value)) digits -= order(scale) - order(value);
  if (digits < 1) return 0;
  return parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

// Not fnmatch: brackets are part of variable names.
bool matches_wildcard(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  while (true) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos) return text.ends_with(pattern);
    const size_t found = text.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + star);
  }
}

std::string suggestion(std::string_view word, std::span<const std::string> candidates) {
  std::string best;
  // Any two single letters are one edit apart.
  size_t limit = std::min(std::min<size_t>(3, (word.size() + 2) / 3) + 1, word.size());
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= word.size() + limit || word.size() >= candidate.size() + limit) {
      continue;
    }
    const size_t distance = edit_distance(word, candidate);
    if (distance < limit) {
      limit = distance;
      best = fmt::format("; did you mean {}?", candidate);
    }
  }
  return best;
}

std::optional<std::string> to_utf8(std::string_view text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw std::runtime_error(fmt::format("the C library cannot read {}", encoding));
  }
  const std::unique_ptr<void, int (*)(iconv_t)> owner(converter, iconv_close);
  std::string result(2 * text.size(), '\0');
  char* from = const_cast<char*>(text.data());
  char* to = result.data();
  size_t left = text.size();
  size_t room = result.size();
  if (iconv(converter, &from, &left, &to, &room) == size_t(-1)) return std::nullopt;
  return result.substr(0, result.size() - room);
}

std::string as_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; }))
    return std::string(text);
  const std::optional<std::string> same = to_utf8(text, "UTF-8");
  return same ? *same : to_utf8(text, "LATIN1").value();
}

std::string decoded(const std::string& file, std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF"))
    return as_utf8(without_byte_order_mark(bytes));
  const std::optional<std::string> text = to_utf8(bytes, "UTF-16");
  if (!text) throw InputError({file}, "this begins as UTF-16, but is not; was it cut off?");
  return *text;
}

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.1f} ms", 1e3 * seconds);
  return fmt::format("{:.{}f} us", 1e6 * seconds, seconds < 1e-5 && seconds > 0 ? 2 : 0);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace qrcuda
