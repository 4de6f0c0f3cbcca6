// The stand-in has to notice the faults that would show on a GPU.
#include <numeric>

#include "kernels/cuda/compile/compiler.hpp"
#include "kernels/cuda/compile/sources.hpp"
#include "kernels/cuda/driver.hpp"
#include "kernels/cuda/newton/search_layout.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

using namespace gpu;

struct OnDevice {
  const Context context{0};
  const CurrentContext current{context};
  const Stream stream = make_stream();
};

// The sum of the squares of 1 to 128, by the line search's own kernel.
double reduced_norm(const std::string& source) {
  const OnDevice device;
  CUstream stream = device.stream.get();
  const Library library = load_library(compile(source, 90).code);
  std::vector<double> residuals(device::search_threads);
  std::iota(residuals.begin(), residuals.end(), 1);
  gpu::Tables tables(stream);
  MirroredArray<double> norm(1);
  const device::Search search{
      .weights = tables.add(std::vector<double>(residuals.size(), 1)),
      .active = tables.add(Flags{1}),
      .chunks = tables.add(std::vector<device::Chunk>{{0, 0, device::search_threads}}),
      .residuals = const_cast<double*>(tables.add(residuals)),
      .partial_norms = norm.device()};
  launch(find_kernel(library, "reduce_norms"), 1, 1, device::search_threads, stream, &search);
  norm.download(stream);
  wait_for(stream);
  return norm.host()[0];
}

constexpr const char* faulty_kernels = R"(
struct Numbers { double* values; };
struct Large { double values[513]; };
extern "C" __global__ void threads_write_one_place(const Numbers numbers) { numbers.values[0] = threadIdx.x; }
extern "C" __global__ void blocks_write_one_place(const Numbers numbers) { numbers.values[0] = blockIdx.x; }
extern "C" __global__ void __launch_bounds__(64) bounded(const Numbers numbers) {}
extern "C" __global__ void large_argument(const Large large) {}
)";

}  // namespace

TEST_CASE("without its barrier, the search's reduction goes wrong") {
  constexpr double sum = 128.0 * 129 * 257 / 6;
  std::string source = search_source();
  CHECK(reduced_norm(source) == sum);
  constexpr std::string_view barrier = "__syncthreads();";
  CHECK(reduced_norm(source.erase(source.find(barrier), barrier.size())) != sum);
}

TEST_CASE("a second writer changes the result from one launch to the next") {
  const OnDevice device;
  const Library library = load_library(compile(faulty_kernels, 90).code);
  for (const char* name : {"threads_write_one_place", "blocks_write_one_place"}) {
    MirroredArray<double> place(1);
    const double* values = place.device();
    std::set<double> results;
    for (int k = 0; k < 5; ++k) {
      launch(find_kernel(library, name), 32, 1, 32, device.stream.get(), &values);
      place.download(device.stream.get());
      wait_for(device.stream.get());
      results.insert(place.host()[0]);
    }
    CHECK(results.size() > 1);
  }
}

TEST_CASE("launches beyond CUDA's limits are refused") {
  const OnDevice device;
  const Library library = load_library(compile(faulty_kernels, 90).code);
  const Library greedy = load_library(compile(R"(struct Numbers { double* values; };
    extern "C" __global__ void shares(const Numbers numbers) {
      __shared__ double all[6145];
      all[blockIdx.x] = numbers.values[0];
      numbers.values[0] = all[threadIdx.x];
    })",
                                              90)
                                          .code);
  const std::array<double, 513> argument{};
  const auto run = [&](CUfunction kernel, size_t blocks, int vectors, int threads) {
    launch(kernel, blocks, vectors, threads, device.stream.get(), argument.data());
  };
  CUfunction bounded = find_kernel(library, "bounded");
  CHECK_NOTHROW(run(bounded, 1, 65535, 64));
  CHECK_THROWS_AS(run(bounded, 1, 1, 65), Error);
  CHECK_THROWS_AS(run(bounded, 1, 65536, 1), Error);
  CHECK_THROWS_AS(run(bounded, size_t{1} << 31, 1, 1), Error);
  CHECK_THROWS_AS(run(find_kernel(library, "threads_write_one_place"), 1, 1, 1025), Error);
  CHECK_THROWS_AS(run(find_kernel(library, "large_argument"), 1, 1, 1), Error);
  CHECK_THROWS_AS(run(find_kernel(greedy, "shares"), 1, 1, 1), Error);
}

}  // namespace qrcuda::test
