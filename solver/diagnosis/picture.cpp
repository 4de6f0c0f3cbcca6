#include "solver/diagnosis/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/support/text.hpp"

namespace qrcuda::diagnosis {
namespace {

constexpr double side = 720;
constexpr double margin = 40;
constexpr std::string_view blue = "#2b6cb0";
constexpr std::string_view red = "#d62728";

// An SVG image. It holds numbers and our own words alone, so nothing needs escaping.
class Picture {
 public:
  Picture(const System& system, std::span<const Index> rows, std::span<const Index> variables)
      : unit_(side / double(std::max({rows.size(), variables.size(), size_t{1}}))) {
    std::vector<Index> column_of(system.column_count(), -1);
    for (size_t k = 0; k < variables.size(); ++k) column_of[variables[k]] = static_cast<Index>(k);
    // Entries merge into cells of two pixels, so the file stays small for any model.
    const double cell = std::max(unit_, 2.0);
    const auto cell_of = [&](size_t k) {
      return static_cast<int>((double(k) + 0.5) * unit_ / cell);
    };
    std::set<std::pair<int, int>> cells;
    for (size_t k = 0; k < rows.size(); ++k) {
      for (const Index v : system.variables_of(rows[k])) {
        if (column_of[v] >= 0) cells.emplace(cell_of(column_of[v]), cell_of(k));
      }
    }
    body_ = "<path fill='#444' d='";
    for (const auto& [x, y] : cells) {
      body_ += fmt::format("M{0:.1f} {1:.1f}h{2:.1f}v{2:.1f}h-{2:.1f}z", (x + 0.1) * cell,
                           (y + 0.1) * cell, 0.8 * cell);
    }
    body_ += "'/>\n";
  }

  bool shows(Index size) const { return size * unit_ >= 3; }

  void frame(size_t row, size_t column, size_t rows, size_t columns, std::string_view colour) {
    const double pad = std::max(0.0, 5 - double(std::min(rows, columns)) * unit_ / 2);
    body_ += fmt::format(
        "<rect x='{0:.1f}' y='{1:.1f}' width='{2:.1f}' height='{3:.1f}' fill='{4}' "
        "fill-opacity='0.15' "
        "stroke='{4}' stroke-width='{5}'/>\n",
        double(column) * unit_ - pad, double(row) * unit_ - pad, double(columns) * unit_ + 2 * pad,
        double(rows) * unit_ + 2 * pad, colour, colour == red ? 2 : 1);
  }

  std::string finish(std::string_view caption) const {
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{0}' font-family='sans-serif' "
        "font-size='14'>\n"
        "<rect width='{0}' height='{0}' fill='white'/>\n<g transform='translate({1} {1})'>\n"
        "<text y='-14'>{3}</text>\n<text y='{4}' fill='#666'>Equations run down and unknowns "
        "across.</text>\n"
        "<rect width='{2}' height='{2}' fill='none' stroke='#bbb'/>\n{5}</g>\n</svg>\n",
        side + 2 * margin, margin, side, caption, side + 24, body_);
  }

 private:
  double unit_;
  std::string body_;
};

// `first`, then what is in neither, then `last`.
std::vector<Index> arranged(const std::vector<Index>& all, std::vector<Index> first,
                            const std::vector<Index>& last) {
  std::set<Index> placed(first.begin(), first.end());
  placed.insert(last.begin(), last.end());
  std::ranges::copy_if(all, std::back_inserter(first),
                       [&](Index item) { return !placed.contains(item); });
  first.insert(first.end(), last.begin(), last.end());
  return first;
}

}  // namespace

std::string draw_blocks(const System& system, const Schedule& schedule,
                        std::span<const Failure> failures) {
  Picture picture(system, schedule.rows, schedule.variables);
  const auto frame = [&](Index block, std::string_view colour) {
    const Index first = schedule.block_start[block];
    picture.frame(first, first, schedule.size_of(block), schedule.size_of(block), colour);
  };
  for (Index block = 0; block < schedule.block_count(); ++block) {
    if (picture.shows(schedule.size_of(block))) frame(block, blue);
  }
  for (const Failure& failure : failures.first(std::min<size_t>(failures.size(), 200))) {
    frame(failure.block, red);
  }
  return picture.finish(failures.empty()
                            ? "Blocks in solving order (blue). None failed."
                            : fmt::format("Blocks in solving order (blue). {} failed (red).",
                                          counted(failures.size(), "block")));
}

std::string draw_imbalance(const System& system, const Incidence& incidence,
                           const Imbalance& imbalance) {
  const auto& [over, under] = imbalance;
  Picture picture(system, arranged(incidence.rows, over.rows, under.rows),
                  arranged(incidence.unknowns, over.variables, under.variables));
  if (!over.rows.empty()) picture.frame(0, 0, over.rows.size(), over.variables.size(), red);
  if (!under.variables.empty()) {
    picture.frame(incidence.rows.size() - under.rows.size(),
                  incidence.unknowns.size() - under.variables.size(), under.rows.size(),
                  under.variables.size(), red);
  }
  return picture.finish(
      "Structurally singular (red): over-determined at the top, under-determined at the bottom.");
}

}  // namespace qrcuda::diagnosis
