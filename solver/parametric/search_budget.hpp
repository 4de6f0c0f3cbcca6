#pragma once

#include <algorithm>

namespace qrcuda::parametric {

// Where one scenario has no root its neighbours seldom have one, so the rescue's whole search is
// not repeated for each. Efforts are in the units of the option.
class SearchBudget {
 public:
  explicit SearchBudget(double whole) : whole_(whole), short_(whole) {}

  double whole() const { return whole_; }
  // The whole, until a search has been in vain.
  double first_try() const { return std::min(std::max(short_, margin * needed_), whole_); }
  // Some get the whole after all, in case short searches are missing roots.
  bool is_due_for_whole() const { return spent_since_whole_ >= 2 * most_in_vain_; }

  void note_success(double spent, bool has_needed_whole) {
    needed_ = std::max(needed_, spent);
    if (has_needed_whole) needed_ = std::max(needed_, first_try());
  }

  void note_failure(double allowed, double spent) {
    if (allowed < whole_) {
      spent_since_whole_ += spent;
    } else if (spent > 0) {
      spent_since_whole_ = 0;
      most_in_vain_ = std::max(most_in_vain_, spent);
      short_ = std::max(most_in_vain_ / shortening, least) * std::max(whole_, 1.0);
    }
  }

 private:
  static constexpr double shortening = 30;
  static constexpr double least = 0.002;  // About a millisecond.
  static constexpr double margin = 8;     // Each method may use an eighth of a search.

  double whole_, short_;
  double needed_ = 0;  // The most that a root has cost.
  double most_in_vain_ = 0, spent_since_whole_ = 0;
};

}  // namespace qrcuda::parametric
