// A thread block takes a tile of scenarios: each warp some of the rows, each thread one scenario.
#ifndef QRCUDA_TILE_PHASES
#include "kernels/scenarios/tile_phases.hpp"
#endif

using namespace qrcuda::scenarios;

#ifndef QRCUDA_WARPS
#define QRCUDA_WARPS 8  // The option gpu_warps defines it.
#endif

constexpr int team_threads = device_width * QRCUDA_WARPS;

struct Warps {
  static constexpr int lanes = 1, members = QRCUDA_WARPS;

  __device__ double* operator[](long long slot) const { return slots + slot * device_width; }
  __device__ double& pack(int slot) const { return *(*this)[slot]; }
  __device__ bool has_zero(int slot) const { return pack(slot) == 0; }
  __device__ double* scalar(long long item) const { return scalars + item * device_width; }
  __device__ void look_ahead(const Program& /*program*/, int /*now*/, int /*apart*/) const {}
  __device__ void sync() const { __syncthreads(); }

  // In a fixed order, so a result is the same in every run.
  __device__ void reduce(const double* value, int item) const {
    __shared__ double parts[team_threads];
    parts[threadIdx.x] = *value;
    __syncthreads();
    if (member == 0) {
      double all = *value;
      for (unsigned k = threadIdx.x + device_width; k < team_threads; k += device_width) {
        all =
            item == Norm || item == NegativePivots ? all + parts[k] : qrcuda::worse(all, parts[k]);
      }
      *scalar(item) = all;
    }
    __syncthreads();
  }

  double *slots, *scalars;
  int member;
};

extern "C" __global__ void __launch_bounds__(team_threads) run_tiles(const Tiles tiles) {
  const long long first = static_cast<long long>(tiles.chosen[blockIdx.x]) * device_width;
  const unsigned lane = threadIdx.x % device_width;
  Warps team{tiles.slots + first * tiles.layout.at.count + lane,
             tiles.scalars + first * (ScalarCount + tiles.layout.inputs) + lane,
             static_cast<int>(threadIdx.x / device_width)};
  run_phase(team, tiles.layout, tiles.phase, tiles.input);
}

extern "C" __global__ void read_tiles(const Tiles tiles) {
  const long long k = static_cast<long long>(blockIdx.x) * team_threads + threadIdx.x;
  if (k >= static_cast<long long>(tiles.scenario_count) * tiles.place_count) return;
  const long long scenario = tiles.first_scenario + k / tiles.place_count;
  const long long slot =
      scenario / device_width * tiles.layout.at.count + tiles.places[k % tiles.place_count];
  tiles.results[k] = tiles.slots[slot * device_width + scenario % device_width];
}
