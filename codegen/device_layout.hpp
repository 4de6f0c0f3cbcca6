#ifndef QRCUDA_DEVICE_LAYOUT
#define QRCUDA_DEVICE_LAYOUT

// The arguments of generated kernels. The host and the device compile this same text.
namespace qrcuda::device {

// The instances that one thread block evaluates.
constexpr int tile_size = 128;

// Rows of one form. Tables go column by column, so a warp's loads are coalesced.
struct Group {
  const int* rows;
  const int* variables;
  const int* entries;  // Where each derivative goes in the Jacobian; -1 if not wanted.
  const double* constants;
  const double* shared;
  const double* tables;  // For interpolation; null unless the form needs them.
  int count;
  int first_tile;
  int function;  // The form's number in its compilation unit.
  int assigns;   // Whether the rows compute the variable in slot 0.
};

// One launch: blockIdx.x counts tiles from `first_tile`, and blockIdx.y is the vector.
struct Pass {
  const Group* groups;
  const int* group_of_tile;
  const int* block_of_row;
  const unsigned char* active;  // By block.
  double* points;
  double* residuals;
  double* sizes;
  double* jacobians;
  long long point_size, row_count, entry_count;  // The strides between vectors.
  int first_tile;
  // If not 0, 2^lane_bits vectors lie interleaved, and the strides are between such bundles. A warp
  // then takes one instance for a bundle, and blockIdx.y also counts the parts of a tile.
  int lane_bits;
  const int* bundles;  // Those to work on, if there are any.
};

}  // namespace qrcuda::device

#endif
