#include "solver/rescue/chain.hpp"

#include <array>

#include "solver/rescue/methods.hpp"
#include "solver/rescue/starts.hpp"
#include "solver/rescue/tearing.hpp"

namespace qrcuda::rescue {
namespace {

struct Method {
  const char* name;
  bool (*run)(Block&, Vector&);
};

const Method newton{"Newton", [](Block&, Vector&) { return true; }};
const Method affine{"affine-invariant Newton", affine_invariant_newton};
const Method undamped{"undamped Newton", [](Block& b, Vector& x) {
                        return undamped_newton(b, x, {infinity, 1});
                      }};
const Method bold{"step-limited Newton", [](Block& b, Vector& x) {
                    return undamped_newton(b, x, {1, 1});
                  }};
const Method gentle{"step-limited Newton", [](Block& b, Vector& x) {
                      return undamped_newton(b, x, {0.3, 0.6});
                    }};
const Method timid{"step-limited Newton", [](Block& b, Vector& x) {
                     return undamped_newton(b, x, {0.1, 0.2});
                   }};
const Method least_squares{"Levenberg-Marquardt", levenberg_marquardt};
const Method continuation{"homotopy", homotopy};

class Chain {
 public:
  Chain(Block& block, double effort, const std::function<bool(const Vector&)>& wanted)
      : block_(block), limit_(block.spent() + effort), share_(effort / 8), wanted_(wanted) {}

  // Cheap methods that stay near the given start come first.
  std::optional<Root> run(const Vector& given) {
    given_ = given;
    const Vector inside = pushed_inside(block_, given);
    attempt(given, "", {affine, gentle, bold, undamped});
    if (inside != given) attempt(inside, " from inside the bounds", {newton, gentle});
    for (const Tearing tearing : {Tearing::Fewest, Tearing::KeepGiven}) {
      if (is_open()) {
        attempt(torn_start(block_, given, tearing), " after tearing", {newton, gentle});
      }
    }
    attempt(given, "", {timid, least_squares, continuation});
    constexpr int restarts = 150;
    for (int k = 0; k < restarts && is_open(); ++k) {
      Vector start = scattered(block_, inside, std::array{0.3, 1.5, 10.0}[k % 3], random_);
      if (k % 4 == 3) start = torn_start(block_, start, Tearing::Fewest);
      attempt(start, " from a new start", {newton, k % 2 == 0 ? gentle : undamped, least_squares});
    }
    return std::move(root_);
  }

 private:
  bool is_open() {
    block_.allow(std::min(share_, limit_ - block_.spent()));
    return !root_ && block_.may_go_on();
  }

  void attempt(Vector start, std::string where, std::initializer_list<Method> methods) {
    const Vector unrepaired = start;
    if (!is_open() || !repair(block_, start, random_)) return;
    if (!std::equal(start.begin(), start.begin() + block_.free_size(), unrepaired.begin())) {
      where = " from a repaired start";
    }
    for (const Method& method : methods) {
      Root root{start, method.name + where};
      if (!is_open()) return;
      if (method.run(block_, root.x) && block_.finish(root.x, root.is_rank_deficient) &&
          is_determined(root.x) && wanted_(root.x)) {
        root_ = tidied(root);
      }
    }
  }

  // A method that leaps may land where a function has sunk into rounding or underflow, as
  // x / (1 + x) - 1 and exp(-x) do far out. The residual is then 0, but there is no root.
  // Rows are judged a little way off, since at a true root they may be flat by chance.
  bool is_determined(const Vector& x) {
    const Index lost = lost_rows_near(x);
    return lost == 0 || lost <= lost_rows_near(given_);
  }

  Index lost_rows_near(const Vector& x) {
    Vector near = scattered(block_, x, 1e-3, random_);
    return block_.linearize(near).defined ? block_.lost_rows() : 0;
  }

  // These methods creep up on a bound, and later blocks would divide one remnant by another.
  Root tidied(const Root& root) {
    Root exact{snapped_to_bounds(block_, root.x), root.method};
    return exact.x != root.x && block_.finish(exact.x, exact.is_rank_deficient) ? exact : root;
  }

  Block& block_;
  double limit_, share_;
  const std::function<bool(const Vector&)>& wanted_;
  Vector given_;
  std::mt19937 random_{1};
  std::optional<Root> root_;
};

}  // namespace

std::optional<Root> run_chain(Block& block, const Vector& start, double effort,
                              const std::function<bool(const Vector&)>& wanted) {
  return Chain(block, effort, wanted).run(start);
}

}  // namespace qrcuda::rescue
