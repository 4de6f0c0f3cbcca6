#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "core/system/system.hpp"

// Evaluation straight from a form's nodes, sharing nothing with codegen/. Tests compare the fast
// back ends with it, and every solution is checked by it.
namespace qrcuda::reference {

// A value, and the size that it would have if no terms cancelled.
struct Sized {
  double value = 0;
  double size = 0;
};

inline Sized plain(double value) { return {value, std::fabs(value)}; }

// An operation on defined operands whose result is undefined or overflows.
struct Fault {
  Op op;
  double first, second;
  std::string words;  // A callback's own, in place of the above.
};

// Holds scratch space; use one per thread.
class RowEvaluator {
 public:
  // NaN if any operation that matters has a fault. `variables` is by slot.
  Sized value(const Form& form, Index instance, std::span<const Sized> variables);
  // The fault that made the last value NaN, unless it was a variable that was not finite.
  std::optional<Fault> fault() const;
  // The derivative at the last value, by forward mode.
  double slope(const Form& form, Index slot);

  // Appends the pieces that the last value was on; see pieces.hpp.
  void add_pieces(const Form& form, std::vector<int>& pieces) const;

  // The last value's size as the fast back ends have it: carried through functions by their slopes,
  // so that it bounds the rounding error.
  double carried_size(const Form& form);

 private:
  struct Entry {
    Sized result;
    Index origin;  // The node where NaN arose.
  };
  struct Trace {
    Op op;
    double a, b, c, result;
  };

  Sized call(const Form& form, Index instance, std::span<const Sized> variables);

  std::optional<std::string> callback_fault_;  // Set after a callback row, if only to "".
  std::vector<Entry> stack_;
  std::vector<Trace> trace_;  // By node.
  std::vector<double> slopes_, sizes_;
};

// The same values and sizes for several rows of one form, node by node. Use one per thread.
class FormEvaluator {
 public:
  static constexpr size_t most_rows = 32;

  // `columns` is by variable. The result lasts until the next call.
  std::span<const Sized> values(const Form& form, std::span<const Index> instances,
                                std::span<const Sized> columns);

 private:
  using Rows = std::array<Sized, most_rows>;

  std::vector<Rows> stack_;
};

}  // namespace qrcuda::reference
