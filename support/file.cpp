#include "support/file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "support/error.hpp"

namespace qrcuda {
namespace fs = std::filesystem;
namespace {

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

[[noreturn]] void fail(const fs::path& path, std::string_view action, int code) {
  throw InputError({path.string()},
                   fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

// Returns 0, or the errno of the step that failed.
int write_whole(const fs::path& path, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (file == nullptr) return errno;
  const bool complete = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  const int code = complete ? 0 : errno;
  return std::fclose(file) == 0 ? code : errno;
}

}  // namespace

std::string read_file(const fs::path& path) {
  const std::unique_ptr<std::FILE, Closer> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail(path, "read", errno);
  std::string content;
  std::error_code unknown_size;
  const auto size = fs::file_size(path, unknown_size);
  if (!unknown_size) content.reserve(size);
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    content.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail(path, "read", errno);
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  std::error_code absent;
  const fs::file_status status = fs::status(path, absent);
  if (fs::exists(status) && !fs::is_regular_file(status)) {  // A pipe or device is not replaced.
    if (const int code = write_whole(path, content)) fail(path, "write", code);
    return;
  }
  const fs::path target = fs::exists(status) ? fs::canonical(path) : path;
  fs::path draft = target;
  draft += fmt::format(".{:08x}.part", std::random_device{}());
  int code = write_whole(draft, content);
  if (code == 0 && fs::exists(status)) fs::permissions(draft, status.permissions(), absent);
  if (code == 0 && std::rename(draft.c_str(), target.c_str()) != 0) code = errno;
  if (code != 0) {
    fs::remove(draft, absent);
    fail(path, "write", code);
  }
}

}  // namespace qrcuda
