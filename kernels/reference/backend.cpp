#include "kernels/reference/backend.hpp"

#include "core/system/row.hpp"

namespace qrcuda::reference {
namespace {

class ReferenceKernels : public RowKernels {
 public:
  explicit ReferenceKernels(const Batch& batch)
      : batch_(batch), local_(batch.system->column_count(), -1) {
    for (Index j = 0; j < batch.point_size(); ++j) local_[batch.variables[j]] = j;
  }

  void evaluate(std::span<double> point, const Flags& active, const RowOutputs& out) override {
    for (const bool assigning : {true, false}) {
      for (Index row = 0; row < batch_.size(); ++row) {
        if (active[batch_.block_of[row]] != 0 && (batch_.assigned[row] != 0) == assigning) {
          evaluate_row(row, point, out);
        }
      }
    }
  }

 private:
  void evaluate_row(Index row, std::span<double> point, const RowOutputs& out) {
    const Row place = batch_.system->rows[batch_.rows[row]];
    const Form& form = batch_.system->forms[place.form];
    if (batch_.assigned[row] != 0) point[row] = 0;
    std::vector<Sized> slots;
    for (const Index variable : form.variables_of(place.instance)) {
      const double value = point[local_.at(variable)];
      slots.push_back({value, std::fabs(value)});
    }
    const Sized result = evaluator_.value(form, place.instance, slots);
    if (batch_.assigned[row] != 0) point[row] = -result.value;
    out.residual[row] = batch_.assigned[row] != 0 ? 0 : result.value;
    if (out.size.empty()) return;
    out.size[row] = evaluator_.carried_size(form);
    Index entry = batch_.row_start[row];
    for (Index slot = 0; slot < form.variable_slots; ++slot) {
      if (local_.at(form.variables_of(place.instance)[slot]) < batch_.size() + batch_.input_count) {
        out.jacobian[entry++] = evaluator_.slope(form, slot);
      }
    }
  }

  const Batch& batch_;
  std::vector<Index> local_;
  RowEvaluator evaluator_;
};

class ReferenceBackend : public Backend {
 public:
  std::unique_ptr<Evaluator> make_evaluator(const Batch& batch, const Box& box,
                                            int /*most_candidates*/) override {
    return make_host_evaluator(batch, box, make_kernels(batch));
  }
};

}  // namespace

std::unique_ptr<Backend> make_backend() { return std::make_unique<ReferenceBackend>(); }

std::unique_ptr<RowKernels> make_kernels(const Batch& batch) {
  return std::make_unique<ReferenceKernels>(batch);
}

}  // namespace qrcuda::reference
