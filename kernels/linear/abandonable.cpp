#include <future>
#include <thread>

#include "core/support/stop_scope.hpp"
#include "kernels/linear/factorization.hpp"

namespace qrcuda::linear {
namespace {

// The libraries cannot be interrupted. So another thread factors a copy, and is left to finish and
// clear up by itself if the solve is stopped.
class Abandonable : public Factorization {
 public:
  Abandonable(const Matrix& matrix, MakeFactorization make)
      : matrix_(matrix), make_(make), work_(begin()), name_(work_->factors->name()) {}

  std::string_view name() const override { return name_; }
  bool is_costly() const override { return true; }

  bool factor() override { return run(&Factorization::factor); }
  bool refactor() override { return run(&Factorization::refactor); }

  size_t entry_count() const override { return work_ ? work_->factors->entry_count() : 0; }
  void solve(std::span<const double> right_side, std::span<double> solution) override {
    if (work_) return work_->factors->solve(right_side, solution);
    std::ranges::fill(solution, not_a_number);
  }

  int determinant_sign() const override { return work_ ? work_->factors->determinant_sign() : 0; }

 private:
  struct Work {
    Matrix matrix;
    std::unique_ptr<Factorization> factors;
  };

  std::shared_ptr<Work> begin() const {
    auto work = std::make_shared<Work>(Work{matrix_});
    work->factors.reset(make_(&work->matrix));
    return work;
  }

  bool run(bool (Factorization::*method)()) {
    constexpr std::chrono::milliseconds between_checks{50};
    if (stop_is_requested()) return abandon();
    if (!work_) work_ = begin();
    work_->matrix.values = matrix_.values;
    std::packaged_task<bool()> task([work = work_, method] { return (*work->factors.*method)(); });
    std::future<bool> is_regular = task.get_future();
    std::thread(std::move(task)).detach();
    while (is_regular.wait_for(between_checks) != std::future_status::ready) {
      if (stop_is_requested()) return abandon();
    }
    return is_regular.get();
  }

  bool abandon() {
    work_.reset();
    return false;
  }

  const Matrix& matrix_;
  MakeFactorization make_;
  std::shared_ptr<Work> work_;
  std::string_view name_;
};

}  // namespace

std::unique_ptr<Factorization> make_abandonable(const Matrix& matrix, MakeFactorization make) {
  // However it fills in, a smaller one takes about a second at most.
  constexpr size_t least_entries = 20'000;
  if (matrix.columns.size() < least_entries) return std::unique_ptr<Factorization>(make(&matrix));
  return std::make_unique<Abandonable>(matrix, make);
}

}  // namespace qrcuda::linear
