#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

namespace qrcuda {

// Throws InputError.
std::string read_file(const std::filesystem::path& path);

// Replaces the file whole or not at all, whoever else is reading or writing it. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view content);

// The same, for content that comes in pieces. Without commit(), the file stays as it was.
class Draft {
 public:
  explicit Draft(std::filesystem::path path);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  void append(std::string_view content);
  void commit();

 private:
  std::filesystem::path path_, target_;
  std::filesystem::path draft_;  // Empty for a pipe or device, which is not replaced.
  std::FILE* file_ = nullptr;
};

}  // namespace qrcuda
