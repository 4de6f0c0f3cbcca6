#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/support/error.hpp"

namespace qrcuda::ascend {

struct SourceFile {
  std::string name;
  std::string text;

  // If not, the user has typed it as an option.
  bool is_model() const { return !name.empty() && !name.starts_with("--"); }
};

struct Position {
  const SourceFile* file = nullptr;
  size_t offset = 0;

  // Columns count characters of UTF-8, not bytes.
  SourcePosition resolved() const;
  bool operator==(const Position&) const = default;
};

inline constexpr size_t most_mistakes = 10;  // That one run shows.

// A fault in a model's text, or in running it. what() shows the line, with a caret.
class Error : public InputError {
 public:
  Error(Position where, std::string reason);
  // The first of several, whose what() shows the others too.
  explicit Error(std::vector<Error> errors);

  Position position() const { return position_; }
  const std::string& reason() const { return reason_; }
  std::span<const Error> others() const;
  // The same with another reason.
  Error reworded(std::string reason) const;

  std::string cause;      // If it has one, further errors of this cause tell nothing new.
  bool is_final = false;  // There is no use in looking for more.

 private:
  Position position_;
  std::string reason_;
  std::shared_ptr<const std::vector<Error>> all_;  // With itself; null if it is alone.
};

Error as_final(Error error);
Error caused_by(std::string cause, Error error);
// All such errors have the one cause.
Error for_lack_of_library(Position where, const std::string& reason);

}  // namespace qrcuda::ascend
