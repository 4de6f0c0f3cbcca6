#include <cminpack.h>
#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <memory>

#include "solver/studies/libraries/libraries.hpp"

namespace qrcuda::studies {
namespace {

// Both libraries ask for values and slopes in separate calls, and let no exception pass.
class Caller {
 public:
  explicit Caller(Function function) : function_(function) {}

  const Answer& at(std::span<const double> point) noexcept {
    if (answer_.ends_search || std::ranges::equal(point, point_)) return answer_;
    try {
      point_.assign(point.begin(), point.end());
      const bool is_finite = std::ranges::all_of(point, [](double x) { return std::isfinite(x); });
      answer_ = is_finite ? function_(point) : Answer{.ends_search = true};
    } catch (...) {
      thrown_ = std::current_exception();
      answer_ = {.ends_search = true};
    }
    return answer_;
  }

  void rethrow() const {
    if (thrown_) std::rethrow_exception(thrown_);
  }

  nlopt_opt optimiser = nullptr;

 private:
  Function function_;
  Vector point_;
  Answer answer_;
  std::exception_ptr thrown_;
};

int minpack_function(void* user, int count, int size, const double* x, double* values,
                     double* slopes, int stride, int wanted) {
  const auto [evaluation, ends_search] = static_cast<Caller*>(user)->at({x, size_t(size)});
  if (ends_search || (evaluation == nullptr && wanted == 2)) return -1;
  for (int i = 0; i < count; ++i) {
    // So large a residual makes it shorten the step.
    if (wanted == 1) values[i] = evaluation != nullptr ? evaluation->values[i] : 1e140;
    for (int j = 0; wanted == 2 && j < size; ++j)
      slopes[size_t(j) * stride + i] = evaluation->slopes(i, j);
  }
  return 0;
}

void levenberg_marquardt(Function function, size_t count, Vector start, double reach) {
  constexpr double tolerance = 1e-14;
  const size_t size = start.size();
  Caller caller(function);
  Vector values(count), slopes(count * size), scratch(count);
  Dense work(5, size);
  std::vector<int> pivots(size);
  int evaluations = 0, jacobians = 0;
  lmder(minpack_function, &caller, int(count), int(size), start.data(), values.data(),
        slopes.data(), int(count), tolerance, tolerance, 0, INT32_MAX, work[0].data(), 1, reach, 0,
        &evaluations, &jacobians, pivots.data(), work[1].data(), work[2].data(), work[3].data(),
        work[4].data(), scratch.data());
  caller.rethrow();
}

// An infinite objective makes it shorten the step.
void answer_nlopt(void* user, std::span<const double> x, size_t first, std::span<double> values,
                  double* slopes) {
  Caller& caller = *static_cast<Caller*>(user);
  const auto [evaluation, ends_search] = caller.at(x);
  if (ends_search) nlopt_force_stop(caller.optimiser);
  if (evaluation == nullptr) {
    std::ranges::fill(values, first == 0 ? HUGE_VAL : 0);
    if (slopes != nullptr) std::fill_n(slopes, values.size() * x.size(), 0);
    return;
  }
  std::copy_n(&evaluation->values[first], values.size(), values.begin());
  if (slopes != nullptr)
    std::copy_n(evaluation->slopes[first].data(), values.size() * x.size(), slopes);
}

double nlopt_objective(unsigned size, const double* x, double* slopes, void* user) {
  double value = 0;
  answer_nlopt(user, {x, size}, 0, {&value, 1}, slopes);
  return value;
}

void nlopt_constraints(unsigned count, double* values, unsigned size, const double* x,
                       double* slopes, void* user) {
  answer_nlopt(user, {x, size}, 1, {values, count}, slopes);
}

void slsqp(Function function, size_t count, size_t dimension) {
  constexpr int most_calls = 1000;  // Its function cannot end a search that stays at one point.
  const std::unique_ptr<nlopt_opt_s, void (*)(nlopt_opt)> optimiser(
      nlopt_create(NLOPT_LD_SLSQP, unsigned(dimension)), nlopt_destroy);
  if (!optimiser) throw std::bad_alloc();
  Caller caller(function);
  caller.optimiser = optimiser.get();
  nlopt_set_min_objective(optimiser.get(), nlopt_objective, &caller);
  nlopt_add_inequality_mconstraint(optimiser.get(), unsigned(count - 1), nlopt_constraints, &caller,
                                   nullptr);
  nlopt_set_maxeval(optimiser.get(), most_calls);
  Vector point(dimension, 0);
  double least = 0;
  if (nlopt_optimize(optimiser.get(), point.data(), &least) == NLOPT_OUT_OF_MEMORY)
    throw std::bad_alloc();
  caller.rethrow();
}

}  // namespace

const Libraries* qrcuda_optimisers() {
  static constexpr Libraries all{singular_values_by_eigen, eigenvalues_by_eigen,
                                 nearest_combination_by_eigen, levenberg_marquardt, slsqp};
  return &all;
}

}  // namespace qrcuda::studies
