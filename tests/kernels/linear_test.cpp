#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

#include "core/support/stop_scope.hpp"
#include "kernels/linear/acceleration.hpp"
#include "kernels/linear/augmented_lu.hpp"
#include "kernels/linear/solver_pool.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace {

using namespace linear;

// Regular, with its large entries off the diagonal and its rows unsorted.
Matrix random_matrix(Index size, std::mt19937& random) {
  std::uniform_real_distribution<> uniform(-1, 1);
  Matrix matrix{size, {0}};
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  for (Index row = 0; row < size; ++row) {
    std::shuffle(order.begin(), order.end(), random);
    std::swap(order[0], *std::ranges::find(order, (row + 3) % size));
    for (Index k = 0; k < std::min(size, 4); ++k) {
      matrix.columns.push_back(order[k]);
      matrix.values.push_back(uniform(random) + (k == 0 ? 5 : 0));
    }
    matrix.row_start.push_back(static_cast<Index>(matrix.columns.size()));
  }
  return matrix;
}

std::vector<double> times(const Matrix& matrix, const std::vector<double>& x) {
  std::vector<double> product(matrix.row_count(), 0);
  for (Index row = 0; row < matrix.row_count(); ++row) {
    for (Index k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      product[row] += matrix.values[k] * x[matrix.columns[k]];
    }
  }
  return product;
}

std::vector<double> counting(Index size) {
  std::vector<double> x(size);
  std::iota(x.begin(), x.end(), 1);
  return x;
}

void check_equal(const std::vector<double>& found, const std::vector<double>& wanted,
                 double within) {
  for (size_t k = 0; k < wanted.size(); ++k) REQUIRE(found[k] == Approx(wanted[k]).margin(within));
}

// Solves for 1, 2, 3...
Quality solve_counting(LinearSolver& solver, const Matrix& matrix, std::vector<double>& solution,
                       bool barely_changed = false) {
  solution.resize(matrix.column_count);
  return solver.solve({matrix.values, times(matrix, counting(matrix.column_count)),
                       std::vector<double>(matrix.column_count, 1), barely_changed},
                      solution);
}

template <class HasEntry>
Matrix matrix_where(Index size, std::mt19937& random, const HasEntry& has_entry) {
  Matrix matrix{size, {0}};
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j < size; ++j) {
      if (!has_entry(i, j)) continue;
      matrix.columns.push_back(j);
      matrix.values.push_back(std::uniform_real_distribution<>(-1, 1)(random));
    }
    matrix.row_start.push_back(static_cast<Index>(matrix.columns.size()));
  }
  return matrix;
}

// A random matrix may be badly conditioned, so it is the remainders that must be as small.
void check_like_dense_lu(const Matrix& matrix, std::string_view name) {
  const auto factors = make_lu(matrix);
  REQUIRE(factors->name() == name);
  const bool is_regular = factors->factor();
  REQUIRE(is_regular == make_dense_lu(matrix)->factor());
  if (!is_regular) return;
  const std::vector<double> right_side = times(matrix, counting(matrix.column_count));
  std::vector<double> solution(matrix.column_count);
  factors->solve(right_side, solution);
  check_equal(times(matrix, solution), right_side, 1e-9);
}

}  // namespace

TEST_CASE("blocks of one pattern share a solver, whose old pivots do them no harm") {
  std::mt19937 random(5);
  Matrix matrix = random_matrix(80, random);
  SolverPool pool;
  const auto solver = pool.solver_for(matrix.row_start, matrix.columns, 0, Method::Lu);
  CHECK(pool.solver_for(matrix.row_start, random_matrix(80, random).columns, 0, Method::Lu) !=
        solver);
  CHECK(pool.solver_for(matrix.row_start, matrix.columns, 0, Method::Qr) != solver);
  for (int block = 0; block < 9; ++block) {
    REQUIRE(pool.solver_for(matrix.row_start, matrix.columns, 0, Method::Lu) == solver);
    matrix.values[4 * (random() % 80)] *= 1e-14;
    std::vector<double> solution;
    REQUIRE(solve_counting(*solver, matrix, solution, block % 2 == 1) == Quality::Exact);
    check_equal(solution, counting(80), 1e-4);
  }
}

TEST_CASE("every factorization finds a known solution") {
  const auto make = GENERATE(&make_dense_lu, &make_band_lu, &make_lapack_lu, &make_sparse_lu,
                             &make_umfpack_lu, &make_sparse_qr);
  const Index size = GENERATE(2, 7, 131);
  std::mt19937 random(size);
  const Matrix matrix = random_matrix(size, random);
  const auto factors = make(matrix);
  REQUIRE(factors->factor());
  std::vector<double> solution(size);
  factors->solve(times(matrix, counting(size)), solution);
  check_equal(solution, counting(size), 1e-11);
}

TEST_CASE("damped least squares by LU agrees with QR, also for a singular matrix") {
  std::mt19937 random(4);
  for (const Index size : {3, 40, 300}) {
    Matrix matrix = random_matrix(size, random);
    std::fill_n(matrix.values.begin(), matrix.row_start[1], 0);
    AugmentedLu lu(matrix, size);
    for (const double damping : {10.0, 1e-2, 1e-4}) {
      const auto qr = make_damped_qr(matrix, damping);
      std::vector<double> wanted(size);
      qr->factor();
      qr->solve(counting(size), wanted);
      const std::vector<double> found = lu.solve(counting(size), damping);
      REQUIRE(found.size() == wanted.size());
      check_equal(found, wanted, 1e-6);
    }
  }
}

TEST_CASE("damped steps without pivoting are those with it, however light the damping") {
  std::mt19937 random(GENERATE(range(1, 6)));
  const Index size = GENERATE(5, 60, 300), undamped = GENERATE(0, 3);
  const Matrix matrix = random_matrix(size, random);
  AugmentedLu quick(matrix, size - undamped, true), plain(matrix, size - undamped);
  for (const double damping : {100.0, 1.0, 1e-3, 1e-9, 1.0}) {
    const std::vector<double> wanted = plain.solve(counting(size), damping);
    const std::vector<double> found = quick.solve(counting(size), damping);
    REQUIRE(std::ssize(found) == size);
    check_equal(found, wanted, 1e-6);
  }
}

TEST_CASE("LDL' solves an indefinite symmetric matrix, and fails at a pivot of 0") {
  Matrix matrix{3, {0, 2, 5, 7}, {1, 0, 0, 1, 2, 2, 1}, {1, 2, 1, -3, 4, 5, 4}};
  const auto ldl = make_sparse_ldl(matrix);
  std::vector<double> found(3);
  REQUIRE(ldl->factor());
  ldl->solve(std::vector<double>{4, 7, 23}, found);
  check_equal(found, {1, 2, 3}, 1e-14);
  matrix.values = {1, 0, 1, 0, 4, 0, 4};
  CHECK_FALSE(ldl->factor());
}

TEST_CASE("acceleration needs a step for each direction in which old factors are wrong") {
  // The old matrix is the identity, and the new one differs from it in two rows.
  std::mt19937 random(GENERATE(range(1, 6)));
  constexpr Index size = 30;
  Matrix matrix = matrix_where(size, random, [](Index i, Index j) { return i == j || i < 2; });
  for (Index i = 2; i < size; ++i) matrix.values[matrix.row_start[i]] = 1;
  const double scale = GENERATE(1.0, 1e-100);
  std::vector<double> right_side = times(matrix, counting(size)), x(size, 0);
  for (double& entry : right_side) entry *= scale;
  Acceleration acceleration(right_side);
  std::vector<double> remainder = right_side;
  for (int step = 0; step < 3; ++step) {
    std::ranges::transform(x, remainder, x.begin(), std::plus<>());
    std::ranges::transform(right_side, times(matrix, x), remainder.begin(), std::minus<>());
    acceleration.improve(x, remainder);
  }
  for (double& entry : x) entry /= scale;
  check_equal(x, counting(size), 1e-7);
}

TEST_CASE("a narrow band is factored as one, with rows swapped where its diagonal is weak") {
  std::mt19937 random(GENERATE(range(1, 20)));
  const Index size = 30 + Index(random() % 50), below = 1 + Index(random() % 5),
              above = 1 + Index(random() % 3);
  const Matrix matrix = matrix_where(
      size, random, [&](Index i, Index j) { return i - j <= below && j - i <= above; });
  check_like_dense_lu(matrix, "band LU");
}

TEST_CASE("a dense block is factored by LAPACK, once its intermediates are eliminated") {
  std::mt19937 random(GENERATE(range(1, 4)));
  constexpr Index core = 160;
  Matrix matrix = matrix_where(core + 50, random, [&](Index i, Index j) {
    return i == j || ((i < core || j < i) && random() % 4 == 0);
  });
  for (Index i = core; i < matrix.row_count(); ++i) matrix.values[matrix.row_start[i + 1] - 1] = 3;
  CHECK(core_size(matrix) <= core);
  check_like_dense_lu(matrix, "LAPACK");
}

TEST_CASE("UMFPACK keeps to a diagonal that has grown weak, until its factors are found poor") {
  constexpr Index side = 20, size = side * side;
  std::mt19937 random(2);
  Matrix matrix = matrix_where(size, random, [](Index i, Index j) {
    return std::abs(i / side - j / side) + std::abs(i % side - j % side) <= 1;
  });
  const auto set_diagonal = [&](double value) {
    for (Index i = 0; i < size; ++i) {
      for (Index k = matrix.row_start[i]; k < matrix.row_start[i + 1]; ++k)
        matrix.values[k] = matrix.columns[k] == i ? value : matrix.values[k];
    }
  };
  set_diagonal(5);
  const auto factors = make_umfpack_lu(matrix);
  REQUIRE(factors->refactor());
  const size_t planned = factors->entry_count();
  set_diagonal(1e-4);
  REQUIRE(factors->refactor());
  CHECK(factors->entry_count() == planned);
  REQUIRE(factors->factor());
  CHECK(factors->entry_count() > planned);
  CHECK_FALSE(factors->refactor());
}

TEST_CASE("a factorization leaves OpenBLAS with the threads that the host gave it") {
  std::mt19937 random(3);
  const Matrix matrix = random_matrix(50, random);
  const auto factors = make_umfpack_lu(matrix);
  void* blas = dlopen("libopenblas.so.0", RTLD_LAZY | RTLD_NOLOAD);
  if (blas == nullptr) return;
  const auto set = reinterpret_cast<void (*)(int)>(dlsym(blas, "openblas_set_num_threads"));
  const auto get = reinterpret_cast<int (*)()>(dlsym(blas, "openblas_get_num_threads"));
  set(2);
  const int given = get();
  REQUIRE(factors->factor());
  CHECK(get() == given);
}

TEST_CASE("a long factorization is abandoned on request, and can be made later") {
  static std::atomic<bool> is_running, may_end;
  struct Slow : Factorization {
    std::string_view name() const override { return "slow"; }
    bool factor() override {
      is_running = true;
      may_end.wait(false);
      return true;
    }
    void solve(std::span<const double> b, std::span<double> x) override { x[0] = b[0]; }
  };
  const Matrix matrix{1, {0, 30'000}, std::vector<Index>(30'000), std::vector<double>(30'000)};
  const auto factors =
      make_abandonable(matrix, [](const Matrix*) -> Factorization* { return new Slow; });
  std::vector<double> one{1}, x{0};
  {
    const StopScope::Test once_running = [] { return is_running.load(); };
    const StopScope scope(&once_running);
    CHECK_FALSE(factors->factor());
  }
  factors->solve(one, x);
  CHECK(std::isnan(x[0]));
  may_end = true;
  may_end.notify_all();
  CHECK(factors->factor());
  factors->solve(one, x);
  CHECK(x[0] == 1);
}

TEST_CASE("a singular matrix goes to QR, unless LU is demanded") {
  std::mt19937 random(8);
  Matrix matrix = random_matrix(GENERATE(6, 90), random);
  std::fill_n(matrix.values.begin(), 4, 0);
  std::vector<double> solution;
  LinearSolver automatic(matrix.row_start, matrix.columns, 0, Method::Auto);
  REQUIRE(solve_counting(automatic, matrix, solution) == Quality::LeastSquares);
  check_equal(times(matrix, solution), times(matrix, counting(matrix.column_count)), 1e-6);
  LinearSolver strict(matrix.row_start, matrix.columns, 0, Method::Lu);
  CHECK(solve_counting(strict, matrix, solution) == Quality::Singular);
}

TEST_CASE("pivots that have gone bad are replaced") {
  std::mt19937 random(9);
  Matrix matrix = random_matrix(90, random);
  LinearSolver solver(matrix.row_start, matrix.columns, 0, Method::Lu);
  std::vector<double> solution;
  REQUIRE(solve_counting(solver, matrix, solution) == Quality::Exact);
  for (Index row = 0; row < 90; row += 9) matrix.values[matrix.row_start[row]] = 1e-14;
  REQUIRE(solve_counting(solver, matrix, solution) == Quality::Exact);
  check_equal(solution, counting(90), 1e-6);
}

TEST_CASE("costly factors are reused only while they still solve") {
  std::mt19937 random(10);
  Matrix matrix = random_matrix(90, random);
  LinearSolver solver(matrix.row_start, matrix.columns, 0, Method::Qr);
  std::vector<double> solution;
  for (const auto& [change, factorizations] : {std::pair{1.0, 1}, {1.001, 1}, {-1.0, 2}}) {
    for (Index row = 0; row < 90; ++row) matrix.values[matrix.row_start[row]] *= change;
    REQUIRE(solve_counting(solver, matrix, solution, true) == Quality::Exact);
    check_equal(solution, counting(90), 1e-3);
    std::map<std::string, long> counts;
    solver.count_factorizations(counts);
    CHECK(counts["SPQR"] == factorizations);
  }
}

TEST_CASE("old factors that suit one right side give way for another that they do not") {
  constexpr Index size = 120;
  std::mt19937 random(11);
  Matrix matrix = matrix_where(size, random, [](Index, Index) { return true; });
  const std::vector<double> ones(size, 1), zeros(size, 0);
  std::vector<double> solution(size);
  const auto [method, name] =
      GENERATE(table<Method, std::string>({{Method::Lu, "KLU"}, {Method::Qr, "SPQR"}}));
  LinearSolver solver(matrix, method);
  solver.solve({matrix.values, ones, ones}, solution);
  for (Index k = 0; k < matrix.row_start[size / 2]; ++k) matrix.values[k] *= 1e-3;
  REQUIRE(solver.solve({matrix.values, zeros, ones, true}, solution) == Quality::Exact);
  solver.solve_again(times(matrix, counting(size)), solution);
  check_equal(solution, counting(size), 1e-6);
  std::map<std::string, long> counts;
  solver.count_factorizations(counts);
  CHECK(counts == std::map<std::string, long>{{name, 2}});
}

TEST_CASE("old factors of KLU do not serve where there are traces") {
  constexpr Index size = 120;
  std::mt19937 random(11);
  const Matrix matrix = matrix_where(size, random, [](Index, Index) { return true; });
  const std::vector<double> ones(size, 1);
  const auto [least, factorizations] = GENERATE(table<double, long>({{1e-3, 1}, {1e-30, 2}}));
  std::vector<double> point = ones, solution(size);
  point.back() = least;
  LinearSolver solver(matrix, Method::Lu);
  for (int turn = 0; turn < 2; ++turn)
    solver.solve({matrix.values, ones, ones, true, 0, 1, {point, ones}}, solution);
  std::map<std::string, long> counts;
  solver.count_factorizations(counts);
  CHECK(counts["KLU"] == factorizations);
}

TEST_CASE("every LU gives the sign of the determinant, as expansion by minors does") {
  std::mt19937 random(GENERATE(range(1, 30)));
  const Index size = 2 + static_cast<Index>(random() % 6);
  const Index above = static_cast<Index>(random() % 4);
  const Matrix matrix =
      matrix_where(size, random, [&](Index i, Index j) { return j <= i + above; });
  std::vector<Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  double determinant = 0;
  do {
    double product = 1;
    for (Index i = 0; i < size; ++i) {
      product *= order[i] <= i + above ? matrix.values[matrix.row_start[i] + order[i]] : 0;
      for (Index j = 0; j < i; ++j) product *= order[j] > order[i] ? -1 : 1;
    }
    determinant += product;
  } while (std::next_permutation(order.begin(), order.end()));
  for (const auto make :
       {make_dense_lu, make_band_lu, make_klu_lu, make_umfpack_lu, make_lapack_lu}) {
    const auto lu = make(matrix);
    INFO(lu->name());
    REQUIRE(lu->factor());
    CHECK(lu->determinant_sign() == (determinant < 0 ? -1 : 1));
  }
}

}  // namespace qrcuda::test
