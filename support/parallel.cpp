#include "support/parallel.hpp"

#include <omp.h>

namespace qrcuda {

int default_thread_count() { return omp_get_max_threads(); }

}  // namespace qrcuda
