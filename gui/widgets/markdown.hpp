#pragma once

#include <string>
#include <string_view>
#include <vector>

// As much of Markdown as the manual uses.
namespace qrcuda::gui {

struct Passage {
  enum class Kind { Title, Heading, Paragraph, Item, Code, Table, Picture };

  Kind kind;
  // Code has its lines, a table its rows with the heading first, and a picture its file. The others
  // have one text, and an item its bullet or number before that.
  std::vector<std::string> lines;
};

std::vector<Passage> read_markdown(std::string_view text);

std::vector<std::string> table_cells(std::string_view row);
// Pango's markup for a text with `code`, *emphasis* and [links](address).
std::string inline_markup(const std::string& text);
// What a link calls a heading: "the-file" for "The file".
std::string anchor_of(std::string_view heading);

}  // namespace qrcuda::gui
