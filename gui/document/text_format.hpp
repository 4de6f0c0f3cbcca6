#pragma once

#include <string>
#include <string_view>

namespace qrcuda::gui {

// How a file spells its text. Bytes that are decoded and encoded again come back the same.
class TextFormat {
 public:
  TextFormat() = default;
  explicit TextFormat(std::string_view bytes);

  // To UTF-8, with the line ends as they are. Both throw InputError, which names `file`.
  std::string decode(const std::string& file, std::string_view bytes) const;
  // If all the file's lines ended alike, new lines end so too.
  std::string encode(const std::string& file, std::string_view text) const;

  // "Latin-1, CR LF"
  std::string description() const;

 private:
  std::string with_own_line_ends(std::string_view text) const;

  std::string encoding_ = "UTF-8", byte_order_mark_;
  std::string line_end_ = "\n";  // Empty if they are mixed.
};

}  // namespace qrcuda::gui
