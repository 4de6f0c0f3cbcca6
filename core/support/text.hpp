#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace qrcuda {

// A file's bytes as editors and spreadsheets save them, in UTF-8, UTF-16 or Latin-1, as UTF-8.
// Throws InputError.
std::string decoded(const std::string& file, std::string_view bytes);

std::string_view without_byte_order_mark(std::string_view text);

std::string_view trimmed(std::string_view text);

// The pieces between separators, empty ones too.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string lower_case(std::string text);

// The number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

// To so many decimal digits of itself, or of `scale` if that is larger.
double rounded(double value, int digits, double scale = 0);

// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);

// "; did you mean X?" if `word` looks like a misspelt candidate, and otherwise empty.
std::string suggestion(std::string_view word, std::span<const std::string> candidates);

// Empty if the text is not in that encoding.
std::optional<std::string> to_utf8(std::string_view text, const char* encoding);
// The text itself if it is UTF-8, and otherwise as read in Latin-1.
std::string as_utf8(std::string_view text);

// "12.3 us", "4.5 ms", "6.78 s".
std::string duration(double seconds);

// "1 equation", "2 equations".
std::string counted(size_t count, std::string_view noun);

}  // namespace qrcuda
