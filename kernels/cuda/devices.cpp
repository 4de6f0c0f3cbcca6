#include "kernels/cuda/devices.hpp"

#include <fmt/core.h>

#include <array>

#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/driver.hpp"

namespace qrcuda::gpu {
namespace {

// Single-precision lanes, which is what data sheets call cores. No attribute has them.
int cores_per_multiprocessor(int capability) {
  if (capability == 60 || capability == 80 || capability / 10 == 7) return 64;
  return capability >= 50 && capability < 130 ? 128 : 0;
}

Device describe(int number) {
  CUdevice device = 0;
  check(cuDeviceGet(&device, number), "open a device");
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    check(cuDeviceGetAttribute(&value, which, device), "query a device");
    return value;
  };
  std::array<char, 256> name{};
  check(cuDeviceGetName(name.data(), name.size() - 1, device), "query a device");
  Device found{.name = name.data(),
               .number = number,
               .capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                             attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
               .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
               .runtime_version = compiler_version(),
               .clock_hertz = 1e3 * attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
               // Two transfers per cycle.
               .bytes_per_second = 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                   attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8};
  found.cores = found.multiprocessors * cores_per_multiprocessor(found.capability);
  check(cuDeviceTotalMem(&found.memory_bytes, device), "query a device");
  check(cuDriverGetVersion(&found.driver_version), "query the driver");
  return found;
}

constexpr const char* test_source = R"(
struct Numbers { double* values; };
extern "C" __global__ void self_test(const Numbers numbers) {
  numbers.values[threadIdx.x] = sqrt(numbers.values[threadIdx.x]) / 3;
})";

// Both operations are exactly rounded, so the device must agree with the host to the last bit.
void run_test_kernel(int capability) {
  constexpr int count = 64;
  const Library library = load_library(compile(test_source, capability).code);
  MirroredArray<double> numbers(count);
  const Stream stream = make_stream();
  for (int k = 0; k < count; ++k) numbers.host()[k] = k;
  numbers.upload(stream.get());
  const double* values = numbers.device();
  launch(find_kernel(library, "self_test"), 1, 1, count, stream.get(), &values);
  numbers.download(stream.get());
  wait_for(stream.get());
  for (int k = 0; k < count; ++k) {
    if (numbers.host()[k] != std::sqrt(k) / 3) {
      throw Error(fmt::format("it computed sqrt({}) / 3 as {}", k, numbers.host()[k]));
    }
  }
}

}  // namespace

std::vector<Device> list_devices() {
  check(cuInit(0), "start");
  int count = 0;
  check(cuDeviceGetCount(&count), "count devices");
  if (count == 0) throw Error("the NVIDIA driver reports no device");
  std::vector<Device> devices(count);
  for (int number = 0; number < count; ++number) devices[number] = describe(number);
  return devices;
}

void self_test(Device& device) {
  try {
    require_driver(device.driver_version, device.capability);
    const Context context(device.number);
    const CurrentContext current(context);
    device.free_bytes = free_memory();
    run_test_kernel(device.capability);
  } catch (const Error& error) {
    device.fault = error.what();
  }
}

}  // namespace qrcuda::gpu
