#include "benchmarks/compiled_forms.hpp"

#include <fmt/format.h>

#include "codegen/cuda_source.hpp"
#include "core/support/module.hpp"
#include "core/support/scratch_folder.hpp"

namespace qrcuda::bench {
namespace {

constexpr std::string_view prelude = R"(
#include <math.h>
#define __device__
#define __noinline__
struct Lane {
  const int *__restrict rows, *__restrict variables;
  const double* __restrict constants;
  double *__restrict point, *__restrict residual;
  long count, i;
  bool assigns;
  double variable(long s) const { return s == 0 && assigns ? 0 : point[variables[s * count + i]]; }
  double constant(long s) const { return constants[s * count + i]; }
  void set_residual(double value) const {
    if (assigns) point[rows[i]] = -value;
    residual[rows[i]] = assigns ? 0 : value;
  }
};
)";

constexpr std::string_view loop = R"(
extern "C" void run_{0}(const int* __restrict rows, const int* __restrict variables,
                        const double* __restrict constants, double* __restrict point,
                        double* __restrict residual) {{
  for (long i = 0; i < {1}; ++i) group_{0}({{rows, variables, constants, point, residual, {1}, i, {2}}});
}}
)";

std::string source_of(const Batch& batch) {
  std::string source = fmt::format("{}{}", prelude, codegen::operator_helpers());
  for (size_t k = 0; k < batch.groups.size(); ++k) {
    const Group& group = batch.groups[k];
    const codegen::Program program = codegen::residual_program(batch.system->forms[group.form],
                                                               codegen::SharedConstants::Inline);
    source += fmt::format("inline void group_{}(const Lane& lane) {{\n{}}}\n", k,
                          codegen::device_body(program));
    source += fmt::format(loop, k, group.count(), group.assigns);
  }
  return source;
}

class CompiledForms : public RowKernels {
 public:
  explicit CompiledForms(const Batch& batch) : batch_(batch) {
    const ScratchFolder folder;
    folder.write("forms.cpp", source_of(batch));
    const std::string command = fmt::format(
        "cd '{}' && g++ -O3 -mavx2 -mfma -fno-math-errno -shared -fPIC forms.cpp -o forms.so",
        folder.path().string());
    if (std::system(command.c_str()) != 0) throw std::runtime_error("g++ failed");
    for (size_t k = 0; k < batch.groups.size(); ++k) {
      loops_.push_back(reinterpret_cast<Loop*>(
          module_symbol((folder.path() / "forms.so").c_str(), fmt::format("run_{}", k).c_str())));
    }
  }

  void evaluate(std::span<double> point, const Flags& /*active*/, const RowOutputs& out) override {
    for (size_t k = 0; k < loops_.size(); ++k) {
      const Group& group = batch_.groups[k];
      loops_[k](group.rows.data(), group.variables.data(), group.constants.data(), point.data(),
                out.residual.data());
    }
  }

 private:
  using Loop = void(const int*, const int*, const double*, double*, double*);

  const Batch& batch_;
  std::vector<Loop*> loops_;
};

}  // namespace

std::unique_ptr<RowKernels> compile_forms(const Batch& batch) {
  return std::make_unique<CompiledForms>(batch);
}

}  // namespace qrcuda::bench
