#define QRCUDA_DEVICE_LANE

using qrcuda::device::Pass;

// One thread's place in a launch: an item of its block's tile, at one vector.
struct Thread {
  long long vector;
  int item, lane, lane_bits;

  __device__ explicit Thread(const Pass& pass)
      : vector(pass.bundles != nullptr ? pass.bundles[blockIdx.y >> pass.lane_bits] : blockIdx.y),
        lane_bits(pass.lane_bits) {
    const unsigned mask = (1U << lane_bits) - 1;
    const unsigned within = ((blockIdx.y & mask) * qrcuda::device::tile_size + threadIdx.x);
    item = static_cast<int>(within >> lane_bits);
    lane = static_cast<int>(within & mask);
  }
  __device__ long long at(long long stride, long long index) const {
    return vector * stride + (index << lane_bits) + lane;
  }
};

// One thread's work: one instance of one form, at one vector.
struct Lane : Thread {
  Pass pass;
  qrcuda::device::Group group;
  long long instance;

  __device__ explicit Lane(const Pass& launch) : Thread(launch), pass(launch) {
    const int tile = pass.first_tile + static_cast<int>(blockIdx.x);
    group = pass.groups[pass.group_of_tile[tile]];
    instance = (tile - group.first_tile) * qrcuda::device::tile_size + item;
  }
  __device__ int row() const { return group.rows[instance]; }
  __device__ bool has_work() const {
    return instance < group.count && pass.active[pass.block_of_row[row()]] != 0;
  }
  __device__ long long cell(long long slot) const { return slot * group.count + instance; }
  __device__ double& point(int slot) const {
    return pass.points[at(pass.point_size, group.variables[cell(slot)])];
  }

  // A row `v - e` that assigns v is evaluated at v = 0, which gives -e.
  __device__ double variable(int slot) const {
    return slot == 0 && group.assigns != 0 ? 0.0 : point(slot);
  }
  __device__ double constant(int slot) const { return group.constants[cell(slot)]; }
  __device__ double shared(int slot) const { return group.shared[slot]; }

  __device__ void set_residual(double value) const {
    if (group.assigns != 0) point(0) = -value;
    pass.residuals[at(pass.row_count, row())] = group.assigns != 0 ? 0.0 : value;
  }
  __device__ void set_size(double value) const { pass.sizes[at(pass.row_count, row())] = value; }
  __device__ void set_derivative(int slot, double value) const {
    const int entry = group.entries[cell(slot)];
    if (entry >= 0 && pass.jacobians != nullptr)
      pass.jacobians[at(pass.entry_count, entry)] = value;
  }
};
