#include "support/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace qrcuda {

int default_thread_count() { return omp_get_max_threads(); }

void share_processors(int processes) {
  const int share = std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / processes);
  if (processes > 1 && std::getenv("OMP_NUM_THREADS") == nullptr) {
    omp_set_num_threads(std::min(default_thread_count(), share));
  }
}

}  // namespace qrcuda
