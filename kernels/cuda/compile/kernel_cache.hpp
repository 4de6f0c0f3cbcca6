#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace qrcuda::gpu {

// Compiled kernels on disk. Files appear whole and carry a checksum, so any number of processes may
// share a folder, and damage is only a miss.
class KernelCache {
 public:
  // `compiler` names all that the result depends on besides the source.
  KernelCache(std::filesystem::path folder, std::string compiler)
      : folder_(std::move(folder)), compiler_(std::move(compiler)) {}

  std::optional<std::string> find(const std::string& source) const;
  // Returns what went wrong, if anything.
  std::optional<std::string> store(const std::string& source, const std::string& binary) const;

 private:
  std::string key_of(const std::string& source) const;

  std::filesystem::path folder_;
  std::string compiler_;
};

}  // namespace qrcuda::gpu
