#ifndef QRCUDA_INTERPOLATION
#define QRCUDA_INTERPOLATION

#ifdef __CUDACC__
#define QRCUDA_DEVICE __device__
#else
#define QRCUDA_DEVICE
#endif

// Looks values up in packed tables. The host and the device compile this same text.
//
// The numbers begin with the place of each table. There follow its counts of knots along each
// input, whether it is cubic, the knots, and the values with the second input changing fastest. A
// cubic one then has three more such arrays: the slopes along each input, and the mixed
// derivatives.
namespace qrcuda::interpolation {

// A result's rounding error is a few times 1e-16 of its magnitude.
enum Quantity { Value, FirstSlope, SecondSlope, Magnitude };

// What one input contributes: weights for the values and the slopes at two neighbouring knots.
template <class Real>
struct Weights {
  int low, high;
  Real of_values[2], of_slopes[2];
};

struct Axis {
  const double* knots;
  int count;
  bool is_cubic;

  // Piece k lies after knot k. Piece -1 and the last, outside the knots, continue by the tangent.
  QRCUDA_DEVICE int piece_of(double x) const {
    int below = 0;
    for (int left = count; left > 1; left -= left / 2)
      below += knots[below + left / 2] <= x ? left / 2 : 0;
    return x < knots[0] ? -1 : below;
  }

  // Those of the value or, if `differentiates`, of its slope.
  template <class Real>
  QRCUDA_DEVICE Weights<Real> weights(int piece, const Real& x, bool differentiates) const {
    const Real zero(0.0), one(1.0);
    if (count == 1) return {0, 0, {differentiates ? zero : one, zero}, {zero, zero}};
    if (is_cubic && (piece < 0 || piece == count - 1)) {
      const int end = piece < 0 ? 0 : piece;
      if (differentiates) return {end, end, {zero, zero}, {one, zero}};
      return {end, end, {one, zero}, {x - Real(knots[end]), zero}};
    }
    const int k = piece < 0 ? 0 : piece == count - 1 ? piece - 1 : piece;
    const Real width = Real(knots[k + 1]) - Real(knots[k]);
    const Real t = (x - Real(knots[k])) / width, s = (Real(knots[k + 1]) - x) / width;
    if (!is_cubic && !differentiates) return {k, k + 1, {s, t}, {zero, zero}};
    if (!is_cubic) return {k, k + 1, {zero - one / width, one / width}, {zero, zero}};
    if (!differentiates) {
      return {k,
              k + 1,
              {s * s * (one + t + t), t * t * (one + s + s)},
              {width * t * s * s, zero - width * t * t * s}};
    }
    const Real rise = Real(6.0) * s * t / width;
    return {k, k + 1, {zero - rise, rise}, {s * (s - t - t), t * (t - s - s)}};
  }
};

struct Grid {
  Axis first, second;
  const double* values;

  QRCUDA_DEVICE Grid(const double* tables, int number) {
    const double* own = tables + static_cast<long long>(tables[number]);
    first = {own + 3, static_cast<int>(own[0]), own[2] != 0};
    second = {first.knots + first.count, static_cast<int>(own[1]), first.is_cubic};
    values = second.knots + second.count;
  }

  // Calls add(weight, number) for each term of the result.
  template <class Real, class Add>
  QRCUDA_DEVICE void each_term(const Weights<Real>& x, const Weights<Real>& y, Add add) const {
    const long long size = static_cast<long long>(first.count) * second.count;
    for (int j = 0; j < (second.count > 1 ? 2 : 1); ++j) {
      for (int i = 0; i < 2; ++i) {
        const double* at = values + static_cast<long long>(i == 0 ? x.low : x.high) * second.count +
                           (j == 0 ? y.low : y.high);
        add(x.of_values[i] * y.of_values[j], at[0]);
        if (!first.is_cubic) continue;
        add(x.of_slopes[i] * y.of_values[j], at[size]);
        if (second.count == 1) continue;
        add(x.of_values[i] * y.of_slopes[j], at[2 * size]);
        add(x.of_slopes[i] * y.of_slopes[j], at[3 * size]);
      }
    }
  }
};

QRCUDA_DEVICE inline double look_up(const double* tables, double number, double x, double y,
                                    int quantity) {
  const double undefined = 0 * x + 0 * y;
  if (undefined != 0) return undefined;
  const Grid grid(tables, static_cast<int>(number));
  double sum = 0;
  grid.each_term(grid.first.weights(grid.first.piece_of(x), x, quantity == FirstSlope),
                 grid.second.weights(grid.second.piece_of(y), y, quantity == SecondSlope),
                 [&](double weight, double entry) {
                   const double term = weight * entry;
                   sum += quantity == Magnitude && term < 0 ? -term : term;
                 });
  return sum;
}

}  // namespace qrcuda::interpolation

#endif
