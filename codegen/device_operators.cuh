// Conditions are 1 or 0. NaN passes through everything but a branch that is not taken.
__device__ inline double truth(bool holds, double a, double b) {
  return a != a ? a : b != b ? b : holds ? 1.0 : 0.0;
}
__device__ inline double choose(double condition, double then, double otherwise) {
  return condition != condition ? condition : condition != 0.0 ? then : otherwise;
}
__device__ inline double both(double a, double b) { return choose(a, truth(b != 0.0, b, b), 0.0); }
__device__ inline double either(double a, double b) {
  return choose(a, 1.0, truth(b != 0.0, b, b));
}
__device__ inline double smaller(double a, double b) { return a != a || a <= b ? a : b; }
__device__ inline double larger(double a, double b) { return a != a || a >= b ? a : b; }

// Each of these is tens of instructions. Inlined at every use, they double the time of compiling.
__device__ __noinline__ inline double quotient(double a, double b) { return a / b; }
__device__ __noinline__ inline double call_exp(double a) { return exp(a); }
__device__ __noinline__ inline double call_log(double a) { return log(a); }
__device__ __noinline__ inline double call_pow(double a, double b) { return pow(a, b); }

template <int N>
__device__ inline double power(double a) {
  if constexpr (N < 0) {
    return 1.0 / power<-N>(a);
  } else if constexpr (N == 1) {
    return a;
  } else {
    return N % 2 == 0 ? power<N / 2>(a * a) : a * power<N / 2>(a * a);
  }
}
