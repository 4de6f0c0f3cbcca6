#include <algorithm>
#include <numeric>
#include <random>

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

}  // namespace

TEST_CASE("blocks of one pattern share a solver, whose old pivots do them no harm") {
  std::mt19937 random(5);
  Matrix matrix = random_matrix(80, random);
  SolverPool pool;
  const auto solver = pool.solver_for(matrix.row_start, matrix.columns, Method::Lu);
  CHECK(pool.solver_for(matrix.row_start, random_matrix(80, random).columns, Method::Lu) != solver);
  CHECK(pool.solver_for(matrix.row_start, matrix.columns, Method::Qr) != solver);
  for (int block = 0; block < 9; ++block) {
    REQUIRE(pool.solver_for(matrix.row_start, matrix.columns, Method::Lu) == solver);
    matrix.values[4 * (random() % 80)] *= 1e-14;
    std::vector<double> solution;
    REQUIRE(solve_counting(*solver, matrix, solution, block % 2 == 1) == Quality::Exact);
    check_equal(solution, counting(80), 1e-4);
  }
}

TEST_CASE("every factorization finds a known solution") {
  const auto make = GENERATE(&make_dense_lu, &make_sparse_lu, &make_umfpack_lu, &make_sparse_qr);
  const Index size = GENERATE(2, 7, 131);
  std::mt19937 random(size);
  const Matrix matrix = random_matrix(size, random);
  const auto factors = make(matrix);
  REQUIRE(factors->factor());
  std::vector<double> solution(size);
  factors->solve(times(matrix, counting(size)), solution);
  check_equal(solution, counting(size), 1e-11);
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

}  // namespace qrcuda::test
