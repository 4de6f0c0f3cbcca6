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
  __device__ double* scalar(long long item) const { return scalars + item * device_width; }
  __device__ double first_scalar(int item) const { return *(scalar(item) - lane); }
  __device__ Progress progress() const { return *own_progress; }
  __device__ void set_progress(const Progress& now) const {
    if (threadIdx.x == 0) *own_progress = now;
  }
  __device__ void look_ahead(const Program& /*program*/, int /*now*/, int /*apart*/) const {}
  __device__ void sync() const { __syncthreads(); }
  __device__ bool has_any(const double* value) const { return *value != 0; }
  __device__ bool any(const double* value) const { return __syncthreads_or(*value != 0) != 0; }
  __device__ void multiply(double* value) const { combine(value, true); }
  __device__ void take_worst(double* value) const { combine(value, false); }

  // In a fixed order, so a result is the same for every member and in every run.
  __device__ void combine(double* value, bool multiplies) const {
    __shared__ double parts[team_threads];
    parts[threadIdx.x] = *value;
    __syncthreads();
    *value = parts[lane];
    for (unsigned k = lane + device_width; k < team_threads; k += device_width)
      *value = multiplies ? *value * parts[k] : qrcuda::worse(*value, parts[k]);
    __syncthreads();
  }

  double *slots, *scalars;
  Progress* own_progress;
  int member;
  unsigned lane;
};

extern "C" __global__ void __launch_bounds__(team_threads) run_tiles(const Tiles tiles) {
  const int tile = tiles.chosen[blockIdx.x];
  const long long first = static_cast<long long>(tile) * device_width;
  const unsigned lane = threadIdx.x % device_width;
  Warps team{tiles.slots + first * tiles.layout.at.count + lane,
             tiles.scalars + first * (ScalarCount + tiles.layout.inputs) + lane,
             tiles.progress + tile, static_cast<int>(threadIdx.x / device_width), lane};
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
