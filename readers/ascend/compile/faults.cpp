#include "readers/ascend/compile/faults.hpp"

#include "readers/ascend/compile/naming.hpp"

namespace qrcuda::ascend {

void Faults::gather(FunctionRef<void()> stage) {
  try {
    stage();
  } catch (const Error& error) {
    if (!error.others().empty()) throw;
    note(error);
  } catch (const InputError&) {
    // It is in another file or in an option, and can wait until the model is right.
    if (!has_any()) throw;
  }
  mistakes_.throw_if_any();
}

// A name that is not declared is one mistake, however many equations have it.
void Faults::note(const Error& error) {
  if (mistakes_.has_cause(error.reason())) return;
  Instance& where = evaluator_.model == nullptr ? root_ : *evaluator_.model;
  mistakes_.add(
      caused_by(error.reason(), in_instance(error, evaluator_.library.pool, root_, where)));
}

}  // namespace qrcuda::ascend
