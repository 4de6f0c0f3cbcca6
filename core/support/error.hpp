#pragma once

#include <stdexcept>
#include <string>

namespace qrcuda {

// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct SourcePosition {
  std::string file;
  int line = 0;
  int column = 0;
};

// "file:line:column", less what is unknown.
std::string to_string(const SourcePosition& position);

// Bad usage, or a file that cannot be read or written.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const SourcePosition& position, const std::string& message);
};

}  // namespace qrcuda
