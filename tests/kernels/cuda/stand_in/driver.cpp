// A stand-in for the CUDA driver, as unforgiving as a device may be: work runs only when something
// waits for it, and only in the order that streams and events demand; new memory is NaN; and a copy
// out of range, a missing context or a leak ends the process.
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <dlfcn.h>

#include <bit>
#include <cstring>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <utility>

#include "core/support/scratch_folder.hpp"
#include "tests/kernels/cuda/stand_in/counts.hpp"
#include "tests/kernels/cuda/stand_in/grid.hpp"

namespace {

struct Work {
  std::function<void()> action;
  std::vector<std::shared_ptr<Work>> after;
};
using WorkPointer = std::shared_ptr<Work>;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
struct CUctx_st {};
struct CUstream_st {
  WorkPointer last, before_capture;
};
struct CUevent_st {
  WorkPointer recorded;
};
struct CUgraph_st {
  WorkPointer last;
};
struct CUgraphExec_st {
  WorkPointer last;
};
struct CUfunc_st {
  const stand_in::Kernel* kernel;
  stand_in::Thread* thread;
};
struct CUmod_st {
  void* library = nullptr;
  std::list<CUfunc_st> functions;
};
// NOLINTEND(readability-identifier-naming)

namespace {

using stand_in::violation;
using Allocations = std::map<const char*, size_t, std::greater<>>;

std::mutex driver_mutex;
CUctx_st the_context;
thread_local std::vector<CUcontext> context_stack;
StandInCounts counts;
int context_users = 0;
int modules_loaded = 0;
Allocations device_memory, pinned_memory;

template <class Body>
CUresult in_context(const Body& body) {
  const std::scoped_lock lock(driver_mutex);
  if (context_stack.empty() || context_stack.back() != &the_context || context_users == 0) {
    violation("a call was made outside the primary context");
  }
  body();
  return CUDA_SUCCESS;
}

template <class T, class Value>
CUresult give(T* target, Value value) {
  *target = value;
  return CUDA_SUCCESS;
}

bool fails(const char* what) {
  const char* setting = std::getenv("STAND_IN_FAILS");
  return setting != nullptr && std::strcmp(setting, what) == 0;
}

// The size that the device claims. An H100's makes a sweep's launches, and so its counts, real.
struct Card {
  int multiprocessors, memory_kilohertz, bus_bits;
  size_t bytes;
};

Card card() {
  const char* name = std::getenv("STAND_IN_CARD");
  if (name == nullptr) return {9, 9, 9, size_t{1} << 30};
  if (std::strcmp(name, "h100") != 0) violation("STAND_IN_CARD knows only h100");
  return {132, 2'619'000, 5120, size_t{80} << 30};
}

void run(const WorkPointer& work, std::set<const Work*>& done) {
  if (!work || !done.insert(work.get()).second) return;
  for (const WorkPointer& earlier : work->after) run(earlier, done);
  if (work->action) work->action();
}

// Empties what has run, since side streams and events still point to it.
void retire(const WorkPointer& work) {
  if (!work) return;
  for (const WorkPointer& earlier : std::exchange(*work, {}).after) retire(earlier);
}

WorkPointer copy_of(const WorkPointer& work, std::map<const Work*, WorkPointer>& copies) {
  WorkPointer& copy = copies[work.get()];
  if (work && !copy) {
    copy = std::make_shared<Work>(*work);
    for (WorkPointer& earlier : copy->after) earlier = copy_of(earlier, copies);
  }
  return copy;
}

void enqueue(CUstream stream, std::function<void()> action, const WorkPointer& also_after = {}) {
  stream->last = std::make_shared<Work>(Work{std::move(action), {also_after, stream->last}});
}

bool holds(const Allocations& allocations, const void* start, size_t bytes) {
  const auto* first = static_cast<const char*>(start);
  const auto found = allocations.lower_bound(first);
  return found != allocations.end() && first + bytes <= found->first + found->second;
}

void* allocate(Allocations& allocations, size_t bytes) {
  if (bytes == 0) violation("an allocation is empty");
  char* memory = new char[bytes];
  std::memset(memory, 0xFF, bytes);
  allocations[memory] = bytes;
  return memory;
}

void release(Allocations& allocations, void* memory) {
  if (allocations.erase(static_cast<char*>(memory)) == 0) violation("unknown memory was freed");
  delete[] static_cast<char*>(memory);
}

// Those of the CUDA programming guide that hold on every device.
bool is_within_limits(const stand_in::Kernel& kernel, stand_in::Position blocks, unsigned threads,
                      unsigned shared_bytes) {
  return blocks.x >= 1 && blocks.x <= 0x7FFF'FFFF && blocks.y >= 1 && blocks.y <= 65535 &&
         threads >= 1 && threads <= std::min(kernel.most_threads, 1024U) &&
         kernel.shared_last - kernel.shared_first + shared_bytes <= 48 << 10 &&
         kernel.argument_size <= 4096;
}

}  // namespace

CUresult cuGetErrorString(CUresult /*error*/, const char** text) {
  return give(text, "the stand-in failed on request");
}
CUresult cuInit(unsigned /*flags*/) { return fails("start") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDeviceGetCount(int* count) { return give(count, 1); }
CUresult cuDeviceGet(CUdevice* device, int number) { return give(device, number); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice /*device*/) { return give(bytes, card().bytes); }
CUresult cuDriverGetVersion(int* version) {
  return give(version, fails("old driver") ? 0 : CUDA_VERSION);
}
CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return in_context([&] {
    *free = *total = fails("space") ? 1 << 16 : card().bytes;
    for (const auto& [start, bytes] : device_memory) *free -= std::min(*free, bytes);
  });
}
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::strncpy(name, "Stand-in", size);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice /*device*/) {
  if (which == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) return give(value, card().multiprocessors);
  if (which == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) return give(value, card().memory_kilohertz);
  if (which == CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) return give(value, card().bus_bits);
  // With an old driver, the device is also newer than NVRTC.
  const bool is_zero =
      which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR && !fails("old driver");
  return give(value, is_zero ? 0 : 9);
}

// A multiprocessor has room for 2,048 threads, but registers for fewer. Each is taken to need as
// many as those of a sweep's kernel do under NVRTC.
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction /*function*/,
                                                     int threads, size_t /*shared_bytes*/) {
  constexpr int registers = 65536, registers_per_thread = 64;
  return in_context([&] { *blocks = registers / (registers_per_thread * threads); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice /*device*/) {
  const std::scoped_lock lock(driver_mutex);
  ++context_users;
  return give(context, &the_context);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  const std::scoped_lock lock(driver_mutex);
  if (--context_users == 0 && !(device_memory.empty() && pinned_memory.empty())) {
    violation("memory was leaked");
  }
  return CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext context) {
  context_stack.push_back(context);
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context_stack.empty()) violation("there is no context to pop");
  *context = context_stack.back();
  context_stack.pop_back();
  return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) {
  return give(context, context_stack.empty() ? nullptr : context_stack.back());
}
StandInCounts stand_in_counts() {
  const std::scoped_lock lock(driver_mutex);
  return counts;
}

CUresult cuMemAlloc(CUdeviceptr* memory, size_t bytes) {
  if (fails("allocation")) return CUDA_ERROR_OUT_OF_MEMORY;
  return in_context([&] { *memory = std::bit_cast<CUdeviceptr>(allocate(device_memory, bytes)); });
}
CUresult cuMemFree(CUdeviceptr memory) {
  return in_context([&] { release(device_memory, std::bit_cast<void*>(memory)); });
}
CUresult cuMemAllocHost(void** memory, size_t bytes) {
  return in_context([&] { *memory = allocate(pinned_memory, bytes); });
}
CUresult cuMemFreeHost(void* memory) {
  return in_context([&] { release(pinned_memory, memory); });
}
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* source, size_t bytes, CUstream stream) {
  return in_context([&] {
    enqueue(stream, [=, target = std::bit_cast<void*>(to)] {
      if (!holds(device_memory, target, bytes)) violation("a copy leaves device memory");
      std::memcpy(target, source, bytes);
    });
  });
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  return in_context([&] {
    enqueue(stream, [=, target = std::bit_cast<void*>(to)] {
      if (!holds(device_memory, target, bytes)) violation("a fill leaves device memory");
      std::memset(target, value, bytes);
    });
  });
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return cuMemcpyHtoDAsync(to, std::bit_cast<void*>(from), bytes, stream);
}
CUresult cuMemcpyDtoHAsync(void* target, CUdeviceptr from, size_t bytes, CUstream stream) {
  return in_context([&] {
    enqueue(stream, [=, source = std::bit_cast<void*>(from)] {
      if (!holds(device_memory, source, bytes)) violation("a copy leaves device memory");
      ++counts.downloads;
      if (!holds(pinned_memory, target, bytes)) violation("a download leaves pinned memory");
      std::memcpy(target, source, bytes);
    });
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  return in_context([&] { *stream = new CUstream_st; });
}
CUresult cuStreamDestroy(CUstream stream) {
  return in_context([&] { delete stream; });
}
CUresult cuStreamSynchronize(CUstream stream) {
  return in_context([&] {
    std::set<const Work*> done;
    run(stream->last, done);
    retire(stream->last);
  });
}
CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  return in_context([&] { *event = new CUevent_st; });
}
CUresult cuEventDestroy(CUevent event) {
  return in_context([&] { delete event; });
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
  return in_context([&] { event->recorded = stream->last; });
}
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  return in_context([&] { enqueue(stream, {}, event->recorded); });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode /*mode*/) {
  return in_context([&] { stream->before_capture = std::exchange(stream->last, {}); });
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  return in_context([&] {
    std::map<const Work*, WorkPointer> copies;
    *graph = new CUgraph_st{copy_of(stream->last, copies)};
    retire(std::exchange(stream->last, std::move(stream->before_capture)));
  });
}
CUresult cuGraphDestroy(CUgraph graph) {
  return in_context([&] { delete graph; });
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* ready, CUgraph graph,
                                     unsigned long long /*flags*/) {
  return in_context([&] { *ready = new CUgraphExec_st{graph->last}; });
}
CUresult cuGraphExecDestroy(CUgraphExec graph) {
  return in_context([&] { delete graph; });
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  return in_context([&] {
    enqueue(stream, [last = graph->last] {
      std::set<const Work*> done;
      run(last, done);
    });
  });
}

CUresult cuModuleLoadData(CUmodule* loaded, const void* image) {
  const auto* text = static_cast<const char*>(image);
  constexpr std::string_view mark = "stand-in ";
  if (std::strncmp(text, mark.data(), mark.size()) != 0) return CUDA_ERROR_INVALID_IMAGE;
  return in_context([&] {
    char* end = nullptr;
    const size_t size = std::strtoul(text + mark.size(), &end, 10);
    const qrcuda::ScratchFolder folder;
    // Named anew each time, or dlopen could take it for one that is loaded.
    const std::string name = std::to_string(++modules_loaded) + ".so";
    *loaded = new CUmod_st{dlopen(folder.write(name, {end + 1, size}).c_str(), RTLD_NOW)};
    if ((*loaded)->library == nullptr) violation(dlerror());
  });
}
CUresult cuModuleUnload(CUmodule loaded) {
  return in_context([&] {
    dlclose(loaded->library);
    delete loaded;
  });
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule loaded, const char* name) {
  const void* kernel = dlsym(loaded->library, (std::string(name) + "_entry").c_str());
  if (kernel == nullptr) return CUDA_ERROR_NOT_FOUND;
  loaded->functions.push_back(
      {static_cast<const stand_in::Kernel*>(kernel),
       static_cast<stand_in::Thread*>(dlsym(loaded->library, "stand_in_thread"))});
  return give(function, &loaded->functions.back());
}
CUresult cuLaunchKernel(CUfunction function, unsigned blocks_x, unsigned blocks_y,
                        unsigned blocks_z, unsigned threads, unsigned threads_y, unsigned threads_z,
                        unsigned shared_bytes, CUstream stream, void** arguments,
                        void** /*extra*/) {
  if (fails("search") && blocks_y > 1) return CUDA_ERROR_LAUNCH_FAILED;
  if (blocks_z * threads_y * threads_z != 1) violation("the stand-in has no further dimensions");
  if (!is_within_limits(*function->kernel, {blocks_x, blocks_y}, threads, shared_bytes)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const auto* first = static_cast<const char*>(arguments[0]);
  const std::vector<char> argument(first, first + function->kernel->argument_size);
  return in_context([&] {
    enqueue(stream, [=] {
      counts.thread_blocks += long{blocks_x} * blocks_y;
      stand_in::run_grid(*function->kernel, *function->thread, {blocks_x, blocks_y}, threads,
                         argument.data());
    });
  });
}
