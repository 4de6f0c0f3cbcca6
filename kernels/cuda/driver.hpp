#pragma once

#include <cuda.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/gpu.hpp"

// Owners for the CUDA driver's objects. All need the context to be current, destructors included.
namespace qrcuda::gpu {

// Throws Error, naming the action that failed.
void check(CUresult result, std::string_view action);

class Context {
 public:
  explicit Context(int device);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  CUcontext get() const { return context_; }
  // How many of a kernel's thread blocks the device holds at once, given their registers.
  int resident_blocks(CUfunction kernel, int threads) const;

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
};

// Makes a context the calling thread's for a while, and then restores the host's own, which every
// call into the module has to do. A failure shows in the next call to the driver.
//
// An owner of driver objects has an optional one as its first member, and fills it in its
// destructor, so that it lasts until the other members are gone.
class CurrentContext {
 public:
  explicit CurrentContext(const Context& context) noexcept
      : is_pushed_(cuCtxPushCurrent(context.get()) == CUDA_SUCCESS) {}
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    CUcontext popped = nullptr;
    if (is_pushed_) cuCtxPopCurrent(&popped);
  }

 private:
  bool is_pushed_;
};

template <auto destroy>
struct Destroy {
  template <class T>
  void operator()(T* handle) const {
    destroy(handle);
  }
};

using Stream = std::unique_ptr<CUstream_st, Destroy<cuStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Destroy<cuEventDestroy>>;
using Library = std::unique_ptr<CUmod_st, Destroy<cuModuleUnload>>;
using Graph = std::unique_ptr<CUgraphExec_st, Destroy<cuGraphExecDestroy>>;

Stream make_stream();
Event make_event();
Library load_library(const std::string& binary);
CUfunction find_kernel(const Library& library, const char* name);
void wait_for(CUstream stream);

// Every kernel takes one struct, and has `threads` in a line.
void launch(CUfunction kernel, size_t blocks, int vectors, int threads, CUstream stream,
            const void* argument);

size_t free_memory();
void* allocate_device(size_t bytes);
void free_device(void* memory);
void* allocate_pinned(size_t bytes);
void copy_to_device(void* target, const void* source, size_t bytes, CUstream stream);
void clear_on_device(void* target, size_t bytes, CUstream stream);
void copy_on_device(void* target, const void* source, size_t bytes, CUstream stream);
void copy_to_host(void* target, const void* source, size_t bytes, CUstream stream);

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;
  explicit DeviceArray(size_t size) : memory_(allocate_device(size * sizeof(T))) {}
  // Zeros.
  DeviceArray(size_t size, CUstream stream) : DeviceArray(size) {
    clear_on_device(data(), size * sizeof(T), stream);
    wait_for(stream);
  }
  DeviceArray(const std::vector<T>& values, CUstream stream) : DeviceArray(values.size()) {
    assign(values, stream);
  }
  // The copy is done on return.
  void assign(std::span<const T> values, CUstream stream) {
    copy_to_device(data(), values.data(), values.size() * sizeof(T), stream);
    wait_for(stream);
  }
  T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::unique_ptr<void, Destroy<free_device>> memory_;
};

// Device copies of tables that never change.
class Tables {
 public:
  explicit Tables(CUstream stream) : stream_(stream) {}

  template <class T>
  const T* add(const std::vector<T>& table) {
    DeviceArray<char>& copy = copies_.emplace_back(table.size() * sizeof(T));
    copy.assign({reinterpret_cast<const char*>(table.data()), table.size() * sizeof(T)}, stream_);
    return reinterpret_cast<const T*>(copy.data());
  }

 private:
  CUstream stream_;
  std::vector<DeviceArray<char>> copies_;
};

// A device array and its pinned twin on the host. Copies run in the stream's own time, so the host
// side must be left alone until the stream has been waited for.
template <class T>
class MirroredArray {
 public:
  explicit MirroredArray(size_t size)
      : size_(size), device_(size), host_(allocate_pinned(size * sizeof(T))) {
    std::ranges::fill(host(), T{});
  }
  std::span<T> host() const { return {static_cast<T*>(host_.get()), size_}; }
  T* device() const { return device_.data(); }

  void upload(CUstream stream) { copy_to_device(device(), host_.get(), size_ * sizeof(T), stream); }
  void upload(std::span<const T> values, CUstream stream) {
    std::ranges::copy(values, host().begin());
    upload(stream);
  }
  void download(CUstream stream) { copy_to_host(host_.get(), device(), size_ * sizeof(T), stream); }

 private:
  size_t size_;
  DeviceArray<T> device_;
  std::unique_ptr<void, Destroy<cuMemFreeHost>> host_;
};

}  // namespace qrcuda::gpu
