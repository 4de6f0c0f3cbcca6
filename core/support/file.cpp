#include "core/support/file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <utility>

#include "core/support/error.hpp"
#include "core/support/parallel.hpp"

namespace qrcuda {
namespace fs = std::filesystem;
void fail_to(std::string_view action, const fs::path& path, int code) {
  throw InputError({path.string()},
                   fmt::format("cannot {}: {}", action, std::generic_category().message(code)));
}

FileContent::FileContent(const fs::path& path) {
  constexpr size_t share = 2 << 20;
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_to("read", path, errno);
  std::error_code unknown_size;
  const size_t size = fs::file_size(path, unknown_size);
  size_t room = unknown_size ? 1 << 16 : size + 1;
  const size_t shares = (room - 1) / share;
  bytes_ = std::make_unique_for_overwrite<char[]>(room);
  parallel_for(shares, threads_for(shares * share), [&](size_t k) {
    const ssize_t count = pread(fileno(file.get()), &bytes_[k * share], share, off_t(k * share));
    if (count != share) fail_to("read", path, count < 0 ? errno : ENODATA);
  });
  size_ = shares * share;
  if (shares > 0) fseeko(file.get(), off_t(size_), SEEK_SET);
  // A pipe has no size, and a file may have grown.
  while (std::feof(file.get()) == 0) {
    if (size_ == room) {
      auto larger = std::make_unique_for_overwrite<char[]>(room *= 2);
      std::copy_n(bytes_.get(), size_, larger.get());
      bytes_ = std::move(larger);
    }
    size_ += std::fread(&bytes_[size_], 1, room - size_, file.get());
    if (std::ferror(file.get()) != 0) fail_to("read", path, errno);
  }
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
    // The default device asks the processor what it has, which is slow in a virtual machine.
    draft_ = target_.string() + fmt::format(".{:08x}.part", std::random_device("/dev/urandom")());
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
