#include <thread>

#include "codegen/cuda_source.hpp"
#include "core/support/scratch_folder.hpp"
#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/compile/form_groups.hpp"
#include "kernels/cuda/compile/kernel_cache.hpp"
#include "kernels/cuda/compile/sources.hpp"
#include "kernels/gpu_device.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {
namespace fs = std::filesystem;

TEST_CASE("NVRTC compiles every operator, and odd literals") {
  for (const Problem& problem : {every_operator(2), Problem({x(0) + log(0) * sqrt(-1)}, {0})}) {
    std::vector<codegen::DeviceForm> forms(problem.system.forms.begin(),
                                           problem.system.forms.end());
    for (codegen::DeviceForm& form : forms) form.remark = "*/ \\\n#error \xFF \\";
    const std::string binary = gpu::compile(codegen::cuda_source(forms), 90).code;
    CHECK(binary.substr(1, 3) == "ELF");
    CHECK_THAT(binary, mentions(codegen::gradient_kernel));
  }
}

TEST_CASE("NVRTC compiles the search, as PTX for a device newer than itself") {
  CHECK(gpu::compile(gpu::search_source(), 80).code.substr(1, 3) == "ELF");
  CHECK_THAT(gpu::compile(gpu::search_source(), 990).code, mentions(".entry pick_candidates"));
  CHECK_THROWS_WITH(gpu::compile(gpu::search_source(), 20), mentions("compute capability 2.0"));
  CHECK_THROWS_WITH(gpu::compile("nonsense", 90), mentions("qrcuda.cu(1)"));
}

TEST_CASE("NVRTC compiles the kernels round a linear solve, and those of sweeps and sums") {
  CHECK_THAT(gpu::compile(gpu::scenario_source(8), 990).code, mentions(".entry run_tiles"));
  CHECK_THAT(gpu::compile(gpu::term_source(), 990).code, mentions(".entry join_terms"));
  CHECK_THAT(gpu::compile(gpu::step_source(), 990).code, mentions(".entry measure_chunks"));
}

TEST_CASE("NVRTC fuses no multiply with an add") {
  const Problem problem({x(0) * x(1) - x(2) * x(3)}, {1, 1, 1, 1});
  const std::vector forms{codegen::DeviceForm(problem.system.forms[0])};
  const std::string ptx = gpu::compile(codegen::cuda_source(forms), 990).code;
  // Only an operation with a stated rounding is safe from the driver's own fusing.
  CHECK_THAT(ptx, mentions("mul.rn.f64") && !mentions("mul.f64") && !mentions("fma.rn.f64"));
}

TEST_CASE("a driver that could not load the kernels is named, with what to install") {
  const int own = gpu::compiler_version();
  CHECK_NOTHROW(gpu::require_driver(own, 990));
  CHECK_NOTHROW(gpu::require_driver(own / 1000 * 1000, 90));
  CHECK_THROWS_WITH(gpu::require_driver(own - 10, 990),
                    mentions("install a driver for CUDA " + gpu::version_text(own)));
  CHECK_THROWS_WITH(gpu::require_driver(11080, 90), mentions("supports CUDA 11.8"));
}

TEST_CASE("light forms are not compiled with a hungry one, and keep to 64 registers") {
  std::vector<Term> terms;
  for (Index k = 0; k < 14; ++k) terms.push_back(exp(x(k) / x(14)) * x((k + 1) % 14));
  const Problem problem({x(0) * x(1) - 2, log(Term(Op::Sum, terms)) - 1, exp(x(2)) - x(3) / x(4)},
                        std::vector<double>(15, 1));
  const std::vector<codegen::DeviceForm> forms(problem.system.forms.begin(),
                                               problem.system.forms.end());
  const std::vector<std::vector<size_t>> groups = gpu::group_forms(forms);
  REQUIRE(groups == std::vector<std::vector<size_t>>{{1}, {0, 2}});
  const gpu::Binary hungry = gpu::compile(gpu::group_source(forms, groups[0]), 90);
  const gpu::Binary light = gpu::compile(gpu::group_source(forms, groups[1]), 90);
  CHECK(hungry.registers() > 64);
  CHECK(light.registers() <= 64);
  CHECK(hungry.spilled_bytes() + light.spilled_bytes() == 0);
}

TEST_CASE("the cache misses for another source or compiler, and on any damage") {
  const ScratchFolder folder;
  const gpu::KernelCache cache(folder.path() / "new", gpu::compiler_identity(90));
  const std::string binary("a\0b\nc", 5);
  CHECK_FALSE(cache.store("source", binary));
  CHECK(cache.find("source") == binary);
  CHECK_FALSE(cache.find("other source"));
  CHECK_FALSE(gpu::KernelCache(folder.path() / "new", gpu::compiler_identity(80)).find("source"));
  const fs::path file = *fs::directory_iterator(folder.path() / "new");
  const std::string whole = read_file(file);
  for (size_t k = 0; k < whole.size(); ++k) {
    std::string damaged = whole;
    damaged[k] ^= 1;
    write_file(file, damaged);
    CHECK_FALSE(cache.find("source"));
    write_file(file, whole.substr(0, k));
    CHECK_FALSE(cache.find("source"));
  }
}

TEST_CASE("concurrent writers never expose part of a file") {
  const ScratchFolder folder;
  const std::string binary(1 << 18, 'x');
  std::atomic<int> misses = 0;
  std::vector<std::jthread> users(6);
  for (std::jthread& user : users) {
    user = std::jthread([&] {
      const gpu::KernelCache cache(folder.path(), "compiler");
      for (int k = 0; k < 20; ++k) {
        if (cache.store("source", binary) || cache.find("source") != binary) ++misses;
      }
    });
  }
  users.clear();
  CHECK(misses == 0);
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

}  // namespace qrcuda::test
