using qrcuda::device::Pass;

// One thread's work: one instance of one form, at one vector.
struct Lane {
  Pass pass;
  qrcuda::device::Group group;
  long long instance, vector;

  __device__ explicit Lane(const Pass& launch) : pass(launch), vector(blockIdx.y) {
    const int tile = pass.first_tile + static_cast<int>(blockIdx.x);
    group = pass.groups[pass.group_of_tile[tile]];
    instance = (tile - group.first_tile) * qrcuda::device::tile_size + threadIdx.x;
  }
  __device__ int row() const { return group.rows[instance]; }
  __device__ bool has_work() const {
    return instance < group.count && pass.active[pass.block_of_row[row()]] != 0;
  }
  __device__ long long cell(long long slot) const { return slot * group.count + instance; }
  __device__ double& point(int slot) const {
    return pass.points[vector * pass.point_size + group.variables[cell(slot)]];
  }

  // A row `v - e` that assigns v is evaluated at v = 0, which gives -e.
  __device__ double variable(int slot) const {
    return slot == 0 && group.assigns != 0 ? 0.0 : point(slot);
  }
  __device__ double constant(int slot) const { return group.constants[cell(slot)]; }
  __device__ double shared(int slot) const { return group.shared[slot]; }

  __device__ void set_residual(double value) const {
    if (group.assigns != 0) point(0) = -value;
    pass.residuals[vector * pass.row_count + row()] = group.assigns != 0 ? 0.0 : value;
  }
  __device__ void set_size(double value) const {
    pass.sizes[vector * pass.row_count + row()] = value;
  }
  __device__ void set_derivative(int slot, double value) const {
    const int entry = group.entries[cell(slot)];
    if (entry >= 0) pass.jacobians[vector * pass.entry_count + entry] = value;
  }
};

// Conditions are 1 or 0. NaN passes through everything but a branch that is not taken.
__device__ inline double truth(bool holds, double a, double b) {
  return a != a ? a : b != b ? b : holds ? 1.0 : 0.0;
}
__device__ inline double choose(double condition, double then, double otherwise) {
  return condition != condition ? condition : condition != 0.0 ? then : otherwise;
}
__device__ inline double both(double a, double b) { return choose(a, truth(b != 0.0, b, b), 0.0); }
__device__ inline double either(double a, double b) {
  return choose(a, 1.0, truth(b != 0.0, b, b));
}
__device__ inline double smaller(double a, double b) { return a != a || a <= b ? a : b; }
__device__ inline double larger(double a, double b) { return a != a || a >= b ? a : b; }

template <int N>
__device__ inline double power(double a) {
  if constexpr (N < 0) {
    return 1.0 / power<-N>(a);
  } else if constexpr (N == 1) {
    return a;
  } else {
    return N % 2 == 0 ? power<N / 2>(a * a) : a * power<N / 2>(a * a);
  }
}
