#include <numeric>
#include <thread>

#include "codegen/cuda_source.hpp"
#include "kernels/cuda/compiler.hpp"
#include "kernels/cuda/kernel_cache.hpp"
#include "kernels/cuda/sources.hpp"
#include "support/scratch_folder.hpp"
#include "tests/catch.hpp"
#include "tests/problems.hpp"

namespace qrcuda::test {
namespace fs = std::filesystem;

TEST_CASE("NVRTC compiles every operator, and odd literals") {
  for (const Problem& problem : {every_operator(2), Problem({x(0) + log(0) * sqrt(-1)}, {0})}) {
    std::vector<Index> forms(problem.system.forms.size());
    std::iota(forms.begin(), forms.end(), 0);
    const std::vector<std::string> remarks(forms.size(), "*/ \\\n#error \xFF \\");
    const std::string binary =
        gpu::compile(codegen::cuda_source(problem.system, forms, remarks), 90);
    CHECK(binary.substr(1, 3) == "ELF");
    CHECK_THAT(binary, mentions(codegen::gradient_kernel));
  }
}

TEST_CASE("NVRTC compiles the search, as PTX for a device newer than itself") {
  CHECK(gpu::compile(gpu::search_source(), 80).substr(1, 3) == "ELF");
  CHECK_THAT(gpu::compile(gpu::search_source(), 990), mentions(".entry pick_candidates"));
  CHECK_THROWS_WITH(gpu::compile(gpu::search_source(), 20), mentions("compute capability 2.0"));
  CHECK_THROWS_WITH(gpu::compile("nonsense", 90), mentions("qrcuda.cu(1)"));
}

TEST_CASE("NVRTC compiles the kernels round a linear solve, and those of a sweep") {
  CHECK_THAT(gpu::compile(gpu::scenario_source(), 990), mentions(".entry run_tiles"));
  CHECK_THAT(gpu::compile(gpu::step_source(), 990), mentions(".entry measure_chunks"));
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
