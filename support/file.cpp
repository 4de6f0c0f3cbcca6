#include "support/file.hpp"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>

#include "support/error.hpp"

namespace qrcuda {
namespace fs = std::filesystem;
void fail_to(std::string_view action, const fs::path& path, int code) {
  throw InputError({path.string()},
                   fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

std::string read_file(const fs::path& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to("read", path, errno);
  std::string content;
  std::error_code unknown_size;
  const auto size = fs::file_size(path, unknown_size);
  if (!unknown_size) {
    content.resize(size);
    content.resize(std::fread(content.data(), 1, size, file.get()));
  }
  // A pipe has no size, and a file may have grown.
  std::array<char, 1 << 16> chunk;
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file.get())) {
    content.append(chunk.data(), count);
  }
  if (std::ferror(file.get()) != 0) fail_to("read", path, errno);
  return content;
}

void write_file(const fs::path& path, std::string_view content) {
  Draft draft(path);
  draft.append(content);
  draft.commit();
}

Draft::Draft(fs::path path) : path_(std::move(path)), target_(path_) {
  std::error_code absent;
  const fs::file_status status = fs::status(path_, absent);
  if (fs::is_regular_file(status)) target_ = fs::canonical(path_);
  if (fs::is_regular_file(status) || !fs::exists(status)) {
    draft_ = target_.string() + fmt::format(".{:08x}.part", std::random_device{}());
  }
  file_ = std::fopen((draft_.empty() ? path_ : draft_).c_str(), "wb");
  if (file_ == nullptr) fail_to("write", path_, errno);
  if (fs::is_regular_file(status)) fs::permissions(draft_, status.permissions(), absent);
}

Draft::~Draft() {
  if (file_ != nullptr) std::fclose(file_);
  if (!draft_.empty()) std::remove(draft_.c_str());
}

void Draft::append(std::string_view content) {
  if (std::fwrite(content.data(), 1, content.size(), file_) != content.size())
    fail_to("write", path_, errno);
}

void Draft::commit() {
  if (std::fclose(std::exchange(file_, nullptr)) != 0) fail_to("write", path_, errno);
  if (!draft_.empty() && std::rename(draft_.c_str(), target_.c_str()) != 0)
    fail_to("write", path_, errno);
  draft_.clear();
}

}  // namespace qrcuda
