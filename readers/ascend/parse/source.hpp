#pragma once

#include <string>
#include <string_view>

#include "core/support/error.hpp"

namespace qrcuda::ascend {

struct SourceFile {
  std::string name;
  std::string text;
};

struct Position {
  const SourceFile* file = nullptr;
  size_t offset = 0;

  // Columns count characters of UTF-8, not bytes.
  SourcePosition resolved() const;
};

// A fault in a model's text, or in running it. what() shows the line, with a caret.
class Error : public InputError {
 public:
  Error(Position where, std::string reason);

  Position position() const { return position_; }
  const std::string& reason() const { return reason_; }

 private:
  Position position_;
  std::string reason_;
};

}  // namespace qrcuda::ascend
