#include "kernels/cuda/compile/kernel_cache.hpp"

#include <fmt/core.h>

#include "core/support/digest.hpp"
#include "core/support/error.hpp"
#include "core/support/file.hpp"

namespace qrcuda::gpu {
namespace {

// It repeats the key, so that a file under the wrong name is a miss too.
std::string first_line(std::string_view key, std::string_view binary) {
  return fmt::format("qrcuda kernel {} {}\n", key, digest(binary));
}

}  // namespace

std::optional<std::string> KernelCache::find(const std::string& source) const {
  if (folder_.empty()) return std::nullopt;
  const std::string key = key_of(source);
  try {
    const std::string content = read_file(folder_ / key);
    std::string binary = content.substr(content.find('\n') + 1);
    if (content.starts_with(first_line(key, binary))) return binary;
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<std::string> KernelCache::store(const std::string& source,
                                              const std::string& binary) const {
  if (folder_.empty()) return "no cache folder is known; set QRCUDA_CACHE_DIR";
  std::error_code failure;
  std::filesystem::create_directories(folder_, failure);
  if (failure) return fmt::format("{}: {}", folder_.string(), failure.message());
  const std::string key = key_of(source);
  try {
    write_file(folder_ / key, first_line(key, binary) + binary);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

std::string KernelCache::key_of(const std::string& source) const {
  return digest(compiler_ + '\n' + source) + ".kernel";
}

}  // namespace qrcuda::gpu
