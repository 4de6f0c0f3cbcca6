#include "kernels/linear/multifrontal/serial_blas.hpp"

#include <mutex>

// Null with any other BLAS.
extern "C" {
[[gnu::weak]] int openblas_get_num_threads();
[[gnu::weak]] void openblas_set_num_threads(int count);
}

namespace qrcuda::linear {
namespace {

std::mutex blas_mutex;
int blas_users = 0;
int threads_of_host = 1;

}  // namespace

SerialBlas::SerialBlas() {
  const std::scoped_lock lock(blas_mutex);
  if (blas_users++ > 0 || openblas_get_num_threads == nullptr) return;
  threads_of_host = openblas_get_num_threads();
  if (threads_of_host > 1) openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::scoped_lock lock(blas_mutex);
  if (--blas_users == 0 && threads_of_host > 1) openblas_set_num_threads(threads_of_host);
}

}  // namespace qrcuda::linear
