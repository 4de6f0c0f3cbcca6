#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace qrcuda {

struct FileCloser {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, FileCloser>;

// Throws InputError: "path: cannot write: what errno `code` means".
[[noreturn]] void fail_to(std::string_view action, const std::filesystem::path& path, int code);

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
