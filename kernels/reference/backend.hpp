#pragma once

#include "kernels/evaluator.hpp"

namespace qrcuda::reference {

// One row at a time, on one thread, and without the batch's tables.
std::unique_ptr<Backend> make_backend();

}  // namespace qrcuda::reference
