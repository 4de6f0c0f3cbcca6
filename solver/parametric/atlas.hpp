#pragma once

#include "solver/parametric/launch.hpp"

namespace qrcuda::parametric {

// Inputs that are known to lie on one sheet of roots, with what predicts their roots. It is what a
// box and a ball have in common.
struct Region {
  struct Side {
    double low, high;
    double centre, weight;  // Of the ball, whose radius is then 1.
  };

  std::vector<Side> sides;  // By input.
  double margin;            // By which rows may lie outside, as a part of its width.
  AnchorPointer from;
  std::vector<double> hermite;
  size_t rows = 0;             // That its cell had.
  std::vector<double> middle;  // Of a line: a point halfway between its ends.

  Flock flock_of(std::span<const int> own) const {
    return {.from = from.get(),
            .rows = own,
            .hermite = hermite.empty() ? nullptr : hermite.data(),
            .middle = middle};
  }
};

// The regions that some rows' cells have covered. Other rows in them need no cells of their own.
class Atlas {
 public:
  Atlas() = default;
  // No two of their boxes may overlap.
  explicit Atlas(std::vector<Region> regions);

  bool is_empty() const { return regions_.empty(); }
  // Leaves in `rows` those that lie in no region. The flocks last until the next call.
  std::vector<Flock> sort(std::vector<int>& rows, std::span<const double> inputs, int threads = 1);

 private:
  // Of a k-d tree, whose leaves are the regions. The nodes' numbers follow theirs.
  struct Node {
    size_t input = 0;
    double cut = 0;
    std::array<int, 2> next{};  // For values up to the cut, and beyond.
  };

  struct Part {
    int* spare = nullptr;  // Room for as many rows.
    std::vector<Flock> flocks;
    std::vector<int> outside;
  };

  int add_node(std::vector<int> regions);
  void sort_part(size_t number, std::span<int> rows, std::span<const double> inputs,
                 Part& part) const;

  std::vector<Region> regions_;  // With their margins added.
  std::vector<Node> nodes_;
  int root_ = 0;
  std::vector<int> rows_, spare_;
};

}  // namespace qrcuda::parametric
