#pragma once

#include <map>
#include <set>
#include <string>

#include "kernels/linearization.hpp"

namespace qrcuda {

struct Effort {
  double evaluate_seconds = 0;
  double factor_seconds = 0;
  std::map<std::string, long> factorizations;  // By method.
  std::set<std::string> notes;                 // On the fallbacks that were taken.

  Effort& operator+=(const Effort& other) {
    evaluate_seconds += other.evaluate_seconds;
    factor_seconds += other.factor_seconds;
    for (const auto& [method, count] : other.factorizations) factorizations[method] += count;
    notes.insert(other.notes.begin(), other.notes.end());
    return *this;
  }
};

// Who solves with the Jacobian of a block that is evaluated on the GPU.
enum class DeviceLinear { Auto, Host, Cudss, BatchedQr };

struct Stepping {
  linear::Method method = linear::Method::Auto;
  DeviceLinear device_linear = DeviceLinear::Auto;
  int candidates = 8;
  bool sizes_own_rounds = false;  // Whether a GPU may go by its saturation point instead.
  int threads = 1;

  bool operator==(const Stepping&) const = default;
};

// The whole Newton step for a batch: evaluate, scale, factor, solve, try steps. Vectors and
// matrices stay behind this boundary; the driver sees a few numbers per block.
class Stepper {
 public:
  virtual ~Stepper() = default;

  virtual Index block_count() const = 0;
  virtual bool is_on_gpu() const = 0;
  // Begins a solve: reads the box afresh, and forgets the effort so far.
  virtual void start(std::span<const double> point) = 0;
  virtual std::span<const double> point() = 0;

  virtual void find_directions(const Flags& active, std::span<Direction> directions) = 0;
  // After find_directions(), for blocks whose Jacobian was regular; see probe_rules.hpp.
  virtual void probe(const Flags& active, double level, std::span<double> error_ratios) = 0;

  // Of a block's latest Jacobian; 0 if it is not known.
  virtual int determinant_sign(Index /*block*/) { return 0; }

  // How many step lengths to try at once.
  virtual int round_size() const = 0;
  // Along each block's latest direction.
  virtual void try_steps(const Flags& active, Round round, std::span<const StepGoal> goals,
                         std::span<StepChoice> choices) = 0;

  virtual Effort effort() const = 0;
};

}  // namespace qrcuda
