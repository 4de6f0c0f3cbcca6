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

// All of a file. Threads read a large one side by side. Throws InputError.
class FileContent {
 public:
  explicit FileContent(const std::filesystem::path& path);
  std::string_view view() const { return {bytes_.get(), size_}; }

 private:
  std::unique_ptr<char[]> bytes_;  // Unlike a string's, they are not cleared before they are read.
  size_t size_ = 0;
};

inline std::string read_file(const std::filesystem::path& path) {
  return std::string(FileContent(path).view());
}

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
