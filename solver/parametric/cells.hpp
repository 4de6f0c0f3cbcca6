#pragma once

#include <optional>
#include <span>
#include <vector>

namespace qrcuda::parametric {

// Scenarios that lie together.
struct Cell {
  std::vector<int> rows;  // In their order along a line, if they are on one.
  // Those that span it: the ends of a line, or else one in the middle and the outermost.
  std::vector<int> corners;
  bool is_line = false;
  int beyond = -1;             // A corner of a neighbour on the same line, if it has one.
  std::vector<double> ranges;  // By input, unless it is a line.
  // Of a ball that holds them all.
  std::vector<double> centre;
  double radius = 0;
};

// Divides scenarios into ever smaller cells, by their inputs alone. Each input is measured by its
// effect, or if that is slight by its range among them.
class Cells {
 public:
  // The inputs must outlive it. `effects` says how far a unit of each moves the unknowns. No line
  // is cut into pieces of many fewer rows than `least_piece`.
  Cells(std::span<const double> inputs, std::span<const double> effects, size_t least_piece);

  std::vector<Cell> first() const;
  // Halves, across this input unless it is a line. None if its rows are all the same.
  std::vector<Cell> split(const Cell& cell, size_t input) const;
  // The input whose range counts most.
  size_t widest_input(const Cell& cell) const;
  // The input with the fewest different values, if some recur. Cuts across it lead to a grid's
  // lines, along which predictions are best.
  std::optional<size_t> coarsest_input(const Cell& cell) const;

  std::span<const double> inputs_of(int row) const { return inputs_.subspan(row * width_, width_); }
  std::span<const double> weights() const { return weights_; }
  double distance(std::span<const double> a, std::span<const double> b) const;

 private:
  void add(std::vector<int> rows, std::vector<Cell>& cells) const;
  void add_pieces(std::span<const int> line, size_t count, std::vector<Cell>& cells) const;
  std::vector<int> all_rows() const;
  std::vector<double> ranges_of(std::span<const int> rows) const;
  std::vector<double> middle_of(std::span<const int> rows) const;
  double dot(std::span<const double> origin, int row, std::span<const double> direction) const;
  std::vector<double> way(int from, int to) const;

  std::span<const double> inputs_;
  size_t width_, least_piece_;
  std::vector<double> weights_;
};

}  // namespace qrcuda::parametric
