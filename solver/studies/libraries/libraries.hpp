#pragma once

#include "core/support/function_ref.hpp"
#include "core/support/module.hpp"
#include "solver/studies/dense.hpp"

// What studies take from Eigen, MINPACK and NLopt. It is a module, so that no solve loads them.
namespace qrcuda::studies {

// The vectors are the rows.
struct Decomposition {
  Vector values;
  Dense vectors;
};

// Functions at a point, with a row of slopes for each.
struct Evaluation {
  Vector values;
  Dense slopes;
};

// What an optimiser's function answers: an evaluation, or none where it is undefined.
struct Answer {
  const Evaluation* evaluation = nullptr;
  bool ends_search = false;
};
using Function = FunctionRef<Answer(std::span<const double> point)>;

// The optimisers return nothing, as their callers judge each point that they try.
struct Libraries {
  // With as many values and right vectors as the matrix has columns, the largest first.
  Decomposition (*singular_values)(const Dense& matrix);
  Decomposition (*eigenvalues)(const Dense& symmetric);
  // The weights with which the rows come nearest to the target.
  Vector (*nearest_combination)(const Dense& rows, std::span<const double> target);
  // Minimizes the sum of the squares of `count` values. Its first step is at most `reach` times as
  // long as the start.
  void (*levenberg_marquardt)(Function function, size_t count, Vector start, double reach);
  // From the origin, minimizes the first of `count` values while the others are at most 0.
  void (*slsqp)(Function function, size_t count, size_t dimension);
};

Decomposition singular_values_by_eigen(const Dense& matrix);
Decomposition eigenvalues_by_eigen(const Dense& symmetric);
Vector nearest_combination_by_eigen(const Dense& rows, std::span<const double> target);

extern "C" [[gnu::visibility("default")]] const Libraries* qrcuda_optimisers();

inline const Libraries& libraries() {
  static const Libraries* const loaded = module_function<decltype(qrcuda_optimisers)>(
      "libqrcuda_optimisers.so", "qrcuda_optimisers")();
  return *loaded;
}

}  // namespace qrcuda::studies
