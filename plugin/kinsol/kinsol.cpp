#include "plugin/kinsol/kinsol.hpp"

#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_sparse.h>

#include <algorithm>

#include "core/system/structure/buckets.hpp"
#include "kernels/scaling.hpp"

namespace qrcuda::plugin {
namespace {

template <class Handle, class Free>
auto owned(Handle handle, Free free) {
  if (handle == nullptr) throw std::bad_alloc();
  return std::unique_ptr<std::remove_pointer_t<Handle>, Free>(handle, free);
}

std::span<double> entries_of(N_Vector vector) {
  return {N_VGetArrayPointer(vector), size_t(N_VGetLength(vector))};
}

// The batch as KINSOL's two callbacks see it.
class Problem {
 public:
  Problem(const Batch& batch, RowKernels& kernels, std::vector<double>& point, Workspace& work)
      : batch_(batch),
        kernels_(kernels),
        point_(point),
        work_(work),
        by_column_(transpose(batch.row_start, batch.columns, batch.size())),
        residual_(batch.size()),
        size_(batch.size()),
        jacobian_(batch.entry_count()) {}

  // Variables by their magnitudes, and rows by their terms, as QRCUDA's test of convergence has it.
  void scale(std::span<double> variables, std::span<double> rows) {
    kernels_.evaluate(point_, all_, {residual_, size_, jacobian_});
    const Box box = work_.box_of(batch_);
    for (Index k = 0; k < batch_.size(); ++k) {
      const double size = std::max(size_[k], std::min(1.0, box.row_nominal[k]));
      variables[k] = std::isfinite(point_[k]) ? 1 / variable_scale(point_[k], box.nominal[k]) : 1;
      rows[k] = std::isfinite(size) ? 1 / size : 1;
    }
  }

  // Positive asks KINSOL for a shorter step, and negative ends the solve.
  static int residuals(N_Vector x, N_Vector f, void* user) {
    Problem& self = *static_cast<Problem*>(user);
    if (self.work_.stop_reason()) return -1;
    self.evaluate(x, {entries_of(f)});
    return std::ranges::all_of(entries_of(f), [](double r) { return std::isfinite(r); }) ? 0 : 1;
  }

  static int jacobian(N_Vector x, N_Vector /*f*/, SUNMatrix matrix, void* user,
                      N_Vector /*scratch*/, N_Vector /*more_scratch*/) {
    Problem& self = *static_cast<Problem*>(user);
    self.evaluate(x, {self.residual_, self.size_, self.jacobian_});
    const Transpose& pattern = self.by_column_;
    std::ranges::copy(pattern.column_start, SUNSparseMatrix_IndexPointers(matrix));
    std::ranges::copy(pattern.rows, SUNSparseMatrix_IndexValues(matrix));
    std::ranges::transform(pattern.source, SUNSparseMatrix_Data(matrix),
                           [&](Index entry) { return self.jacobian_[entry]; });
    self.work_.report_iteration(++self.jacobians, self.worst_residual(), false);
    return 0;
  }

  int jacobians = 0;
  double seconds = 0;

 private:
  void evaluate(N_Vector x, const RowOutputs& out) {
    const ScopedTimer timer(seconds);
    std::ranges::copy(entries_of(x), point_.begin());
    kernels_.evaluate(point_, all_, out);
  }

  double worst_residual() const {
    double worst = 0;
    for (Index k = 0; k < batch_.size(); ++k) {
      worst = std::max(worst, std::fabs(residual_[k]) / std::max(size_[k], 1.0));
    }
    return worst;
  }

  const Batch& batch_;
  RowKernels& kernels_;
  std::vector<double>& point_;
  Workspace& work_;
  const Flags all_{1};
  Transpose by_column_;
  std::vector<double> residual_, size_, jacobian_;
};

Status status_of(int flag) {
  switch (flag) {
    case KIN_MAXITER_REACHED: return Status::IterationLimit;
    case KIN_LSETUP_FAIL:
    case KIN_LSOLVE_FAIL:
    case KIN_LINSOLV_NO_RECOVERY: return Status::SingularJacobian;
    case KIN_FIRST_SYSFUNC_ERR:
    case KIN_REPTD_SYSFUNC_ERR: return Status::EvaluationError;
    default: return flag >= 0 ? Status::Converged : Status::Stalled;
  }
}

// SUNDIALS 7 changed how a context is made and how it is kept from printing.
auto make_context() {
  SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
  if (SUNContext_Create(SUN_COMM_NULL, &context) == 0) SUNContext_ClearErrHandlers(context);
#else
  SUNContext_Create(nullptr, &context);
#endif
  return owned(context, [](SUNContext made) { SUNContext_Free(&made); });
}

}  // namespace

KinsolResult run_kinsol(const Batch& batch, RowKernels& kernels, std::vector<double>& point,
                        Workspace& work) {
  const Stopwatch clock;
  const Index size = batch.size();
  const auto context = make_context();
  const auto make_vector = [&] { return owned(N_VNew_Serial(size, context.get()), N_VDestroy); };
  const auto x = make_vector();
  const auto x_scale = make_vector();
  const auto f_scale = make_vector();
  const auto matrix = owned(
      SUNSparseMatrix(size, size, batch.entry_count(), CSC_MAT, context.get()), SUNMatDestroy);
  const auto klu = owned(SUNLinSol_KLU(x.get(), matrix.get(), context.get()), SUNLinSolFree);
  const auto kinsol = owned(KINCreate(context.get()), [](void* made) { KINFree(&made); });
#if SUNDIALS_VERSION_MAJOR < 7
  KINSetErrFile(kinsol.get(), nullptr);
#endif
  Problem problem(batch, kernels, point, work);
  if (KINInit(kinsol.get(), Problem::residuals, x.get()) != KIN_SUCCESS ||
      KINSetLinearSolver(kinsol.get(), klu.get(), matrix.get()) != KIN_SUCCESS) {
    throw std::bad_alloc();
  }
  KINSetUserData(kinsol.get(), &problem);
  KINSetJacFn(kinsol.get(), Problem::jacobian);
  KINSetMaxSetupCalls(kinsol.get(), 1);  // With stale Jacobians, most process models fail.
  KINSetNumMaxIters(kinsol.get(), work.options.max_iterations);
  KINSetFuncNormTol(kinsol.get(), work.options.tolerance);
  // It gives up after five steps at its cap, which would put distant roots out of range.
  KINSetMaxNewtonStep(kinsol.get(), 1e300);

  // A second run mends a tolerance that was met only by the scales of a distant start.
  KinsolResult result{};
  int flag = KIN_SUCCESS;
  for (int run = 0; run < 2 && flag == KIN_SUCCESS; ++run) {
    problem.scale(entries_of(x_scale.get()), entries_of(f_scale.get()));
    std::copy_n(point.begin(), size, entries_of(x.get()).begin());
    flag = KINSol(kinsol.get(), x.get(), KIN_LINESEARCH, x_scale.get(), f_scale.get());
    std::ranges::copy(entries_of(x.get()), point.begin());
  }
  result.status = work.stop_reason().value_or(status_of(flag));
  result.verdict = owned(KINGetReturnFlagName(flag), [](char* text) { std::free(text); }).get();
  result.iterations = result.factorizations = problem.jacobians;
  result.evaluate_seconds = problem.seconds;
  result.seconds = clock.seconds();
  return result;
}

}  // namespace qrcuda::plugin
