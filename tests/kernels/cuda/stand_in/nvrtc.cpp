// A stand-in for NVRTC: its "machine code" is a shared library made by the host's compiler.
#pragma GCC visibility push(default)
#include <nvrtc.h>
#pragma GCC visibility pop

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <random>
#include <regex>
#include <span>
#include <thread>

#include "core/support/scratch_folder.hpp"

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
  std::string source, log, binary;
};

namespace {

constexpr const char* thread_header =
#include "thread.hpp.inc"
    ;
constexpr const char* device_header =
#include "device.hpp.inc"
    ;

// NVRTC fuses multiplies and adds unless it is told not to.
std::string arithmetic_flags(std::span<const char* const> options) {
  const bool fuses = std::ranges::count(options, std::string_view("--fmad=false")) == 0;
  return fuses ? "-O2 -march=native -ffp-contract=fast" : "-ffp-contract=off";
}

std::string kernel_table(const std::string& source) {
  // Made once, as making one writes to the locale's tables.
  static const std::regex kernel(
      R"(__global__ void(?: __launch_bounds__\(([^,)]+)[^)]*\))?\s+(\w+)\(const (\w+))");
  std::string table;
  for (std::sregex_iterator match(source.begin(), source.end(), kernel), end; match != end;
       ++match) {
    table += fmt::format(
        "extern \"C\" const stand_in::Kernel {0}_entry = describe_kernel<{1}, {0}>({2});\n",
        match->str(2), match->str(3), match->str(1));
  }
  return table;
}

nvrtcResult give(size_t value, size_t* target) {
  *target = value;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& bytes, char* target) {
  bytes.copy(target, bytes.size());
  return NVRTC_SUCCESS;
}

}  // namespace

const char* nvrtcGetErrorString(nvrtcResult /*result*/) { return "the stand-in failed"; }

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = 0;  // So that no cache confuses it with the real one.
  *minor = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* capabilities) {
  *capabilities = 90;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int /*count*/, const char* const* /*headers*/,
                               const char* const* /*names*/) {
  *program = new _nvrtcProgram{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  if (const char* log = std::getenv("STAND_IN_SOURCES")) {
    qrcuda::write_file(std::filesystem::path(log) / std::to_string(std::random_device{}()),
                       program->source);
  }
  if (std::getenv("STAND_IN_COMPILES_FOREVER") != nullptr) {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
  const qrcuda::ScratchFolder folder;
  folder.write("unit.cpp", std::string(thread_header) + device_header + program->source +
                               kernel_table(program->source));
  const std::string command =
      fmt::format("cd '{}' && " HOST_COMPILER " {} -shared -fPIC unit.cpp -o unit.so 2>log",
                  folder.path().string(), arithmetic_flags({options, size_t(count)}));
  const bool compiled = std::system(command.c_str()) == 0;
  program->log = qrcuda::read_file(folder.path() / "log");
  if (!compiled) return NVRTC_ERROR_COMPILATION;
  const std::string library = qrcuda::read_file(folder.path() / "unit.so");
  program->binary = fmt::format("stand-in {}\n{}", library.size(), library);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* size) {
  return give(program->log.size() + 1, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give(program->log, log); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  return give(program->binary.size(), size);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) { return give(program->binary, code); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* size) {
  return nvrtcGetCUBINSize(program, size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* code) { return nvrtcGetCUBIN(program, code); }
