#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace qrcuda {

std::string_view without_byte_order_mark(std::string_view text);

std::string_view trimmed(std::string_view text);

// The number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

// Whether `text` matches `pattern`, in which `*` stands for any run of characters.
bool matches_wildcard(std::string_view pattern, std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> closest_word(std::string_view word,
                                        std::span<const std::string> candidates);

// "1 equation", "2 equations".
std::string counted(size_t count, std::string_view noun);

}  // namespace qrcuda
