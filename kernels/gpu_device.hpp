#pragma once

#include <stdexcept>
#include <string>

// What hosts, too, know of the GPU.
namespace qrcuda::gpu {

// CUDA is missing, or has failed.
class Error : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Device {
  std::string name;
  std::string fault;  // Why it failed the self-test.
  int number = 0;
  int capability = 0;  // 90 for 9.0.
  int multiprocessors = 0;
  int cores = 0;
  int driver_version = 0, runtime_version = 0;  // 13000 for 13.0.
  double clock_hertz = 0, bytes_per_second = 0;
  size_t memory_bytes = 0, free_bytes = 0;
};

// "13.0" for 13000.
inline std::string version_text(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

}  // namespace qrcuda::gpu
