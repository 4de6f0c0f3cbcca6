#include "kernels/cuda/driver.hpp"

#include <fmt/core.h>

#include <bit>

namespace qrcuda::gpu {

void check(CUresult result, std::string_view action) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  cuGetErrorString(result, &text);
  throw Error(fmt::format("CUDA cannot {}: {} (error {})", action,
                          text == nullptr ? "unknown error" : text, static_cast<int>(result)));
}

Context::Context(int device) {
  check(cuDeviceGet(&device_, device), "open the device");
  check(cuDevicePrimaryCtxRetain(&context_, device_), "create a context");
}

Context::~Context() { cuDevicePrimaryCtxRelease(device_); }

Stream make_stream() {
  CUstream stream = nullptr;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "create a stream");
  return Stream(stream);
}

Event make_event() {
  CUevent event = nullptr;
  check(cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "create an event");
  return Event(event);
}

Library load_library(const std::string& binary) {
  CUmodule library = nullptr;
  check(cuModuleLoadData(&library, binary.c_str()), "load the kernels");
  return Library(library);
}

CUfunction find_kernel(const Library& library, const char* name) {
  CUfunction kernel = nullptr;
  check(cuModuleGetFunction(&kernel, library.get(), name), "find a kernel");
  return kernel;
}

void wait_for(CUstream stream) { check(cuStreamSynchronize(stream), "run the kernels"); }

void launch(CUfunction kernel, size_t blocks, int vectors, int threads, CUstream stream,
            const void* argument) {
  if (blocks == 0) return;
  void* arguments = const_cast<void*>(argument);
  check(cuLaunchKernel(kernel, blocks, vectors, 1, threads, 1, 1, 0, stream, &arguments, nullptr),
        "launch a kernel");
}

int Context::resident_blocks(CUfunction kernel, int threads) const {
  int multiprocessors = 0, blocks = 0;
  check(cuDeviceGetAttribute(&multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device_),
        "query the device");
  check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, 0),
        "query a kernel's occupancy");
  return multiprocessors * blocks;
}

size_t free_memory() {
  size_t free = 0;
  size_t total = 0;
  check(cuMemGetInfo(&free, &total), "query the memory");
  return free;
}

void* allocate_device(size_t bytes) {
  CUdeviceptr memory = 0;
  if (bytes > 0) check(cuMemAlloc(&memory, bytes), "allocate device memory");
  return std::bit_cast<void*>(memory);
}

void free_device(void* memory) { cuMemFree(std::bit_cast<CUdeviceptr>(memory)); }

void* allocate_pinned(size_t bytes) {
  void* memory = nullptr;
  if (bytes > 0) check(cuMemAllocHost(&memory, bytes), "allocate pinned memory");
  return memory;
}

void copy_to_device(void* target, const void* source, size_t bytes, CUstream stream) {
  if (bytes == 0) return;
  check(cuMemcpyHtoDAsync(std::bit_cast<CUdeviceptr>(target), source, bytes, stream),
        "copy to the device");
}

void clear_on_device(void* target, size_t bytes, CUstream stream) {
  if (bytes == 0) return;
  check(cuMemsetD8Async(std::bit_cast<CUdeviceptr>(target), 0, bytes, stream), "clear memory");
}

void copy_on_device(void* target, const void* source, size_t bytes, CUstream stream) {
  if (bytes == 0) return;
  check(cuMemcpyDtoDAsync(std::bit_cast<CUdeviceptr>(target), std::bit_cast<CUdeviceptr>(source),
                          bytes, stream),
        "copy within the device");
}

void copy_to_host(void* target, const void* source, size_t bytes, CUstream stream) {
  if (bytes == 0) return;
  check(cuMemcpyDtoHAsync(target, std::bit_cast<CUdeviceptr>(source), bytes, stream),
        "copy from the device");
}

}  // namespace qrcuda::gpu
