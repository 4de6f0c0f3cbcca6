#pragma once

#include "core/system/structure/batch.hpp"

// The rows of one block in ball arithmetic, with as many bits as are asked for.
namespace qrcuda::balls {

struct Request {
  // Each unknown is the sum of a double and a far smaller one.
  std::span<const double> point, tails;
  int precision = 0;  // In bits.
  // Gives every input this relative radius. A row that may jump within it is then undefined.
  double blur = 0;
  std::span<const double> radii;  // If not empty, it adds to those of the unknowns.
  // Moves each rounded constant or known value by about this part of itself, and equal ones alike.
  double nudge = 0;
  int seed = 0;  // Of the nudges.
};

// The value is 0 only if its sign is not known, and NaN if the row is undefined.
struct Enclosure {
  double value = 0, radius = 0;

  bool is_exact_zero() const { return value == 0 && radius == 0; }
};

// A callback is given doubles, and its result is taken as exact.
std::vector<Enclosure> enclose_rows(const Batch& batch, const Request& request);

// The same, for rows that were enclosed at a point from which only these unknowns have moved.
void update_rows(const Batch& batch, const Request& request, Flags moved,
                 std::span<Enclosure> rows);

// Replaces the Jacobian's entries in some rows with ones in which nothing has cancelled.
void sharpen_slopes(const Batch& batch, const Request& request, const Flags& rows,
                    std::span<double> jacobian);

}  // namespace qrcuda::balls

// The entry points of the module with Arb, which few solves need.
extern "C" {
[[gnu::visibility("default")]] void qrcuda_update_rows(const qrcuda::Batch* batch,
                                                       const qrcuda::balls::Request* request,
                                                       qrcuda::Flags* moved,
                                                       qrcuda::balls::Enclosure* rows);
[[gnu::visibility("default")]] void qrcuda_sharpen_slopes(const qrcuda::Batch* batch,
                                                          const qrcuda::balls::Request* request,
                                                          const qrcuda::Flags* rows,
                                                          double* jacobian);
}
