#include "plugin/hardware_record.hpp"

#include "plugin/boundary.hpp"

namespace qrcuda::plugin {

void show_hardware(const Hardware& hardware, FunctionRef<void(const qrcuda_hardware*)> receive) {
  std::vector<qrcuda_device> devices;
  devices.reserve(hardware.devices.size());
  for (const gpu::Device& d : hardware.devices) {
    devices.push_back({sizeof(qrcuda_device), d.name.c_str(), d.fault.c_str(), d.number,
                       d.capability, d.multiprocessors, d.cores, d.driver_version,
                       d.runtime_version, d.clock_hertz, d.bytes_per_second, d.memory_bytes,
                       d.free_bytes});
  }
  const qrcuda_hardware record{sizeof(qrcuda_hardware),
                               hardware.no_gpu_reason.c_str(),
                               hardware.cpu_name.c_str(),
                               hardware.simd.c_str(),
                               hardware.threads,
                               count_of(devices),
                               devices.data()};
  receive(&record);
}

Hardware read_hardware(const qrcuda_hardware* record) {
  const qrcuda_hardware& theirs = sized(record, "the plugin's hardware");
  Hardware hardware{text_of(theirs.no_gpu_reason), text_of(theirs.cpu_name), text_of(theirs.simd),
                    theirs.threads};
  for (const qrcuda_device* d : records_of(theirs.devices, theirs.device_count, "a device")) {
    hardware.devices.push_back({text_of(d->name), text_of(d->fault), d->number, d->capability,
                                d->multiprocessors, d->cores, d->driver_version, d->runtime_version,
                                d->clock_hertz, d->bytes_per_second, d->memory_bytes,
                                d->free_bytes});
  }
  return hardware;
}

}  // namespace qrcuda::plugin
