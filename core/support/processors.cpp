#include "core/support/processors.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace qrcuda {
namespace {

constexpr int no_quota = std::numeric_limits<int>::max();

// Version 2 has both numbers in one file, and "max" for no limit. Version 1 has -1 for that.
int quota_in(const std::filesystem::path& group) {
  long quota = 0, period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period) &&
      std::ifstream(group / "cpu.cfs_quota_us") >> quota)
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  if (quota <= 0 || period <= 0) return no_quota;
  return static_cast<int>(std::min<long>((quota - 1) / period + 1, no_quota));
}

// Every group on the way down has a say. A container sees its own group at the top.
int least_quota(std::filesystem::path group, const std::filesystem::path& way) {
  int least = quota_in(group);
  for (const std::filesystem::path& name : way.relative_path())
    least = std::min(least, quota_in(group /= name));
  return least;
}

int own_quota() {
  static const int quota = processor_quota("/");
  return quota;
}

bool is_count_given() {
  static const bool is_given = std::getenv("OMP_NUM_THREADS") != nullptr;
  return is_given;
}

}  // namespace

// LLVM's OpenMP counts them only once. But a thread that OpenMP has bound sees just its own place.
int allowed_processors() {
  cpu_set_t allowed;
  const bool is_known = omp_get_proc_bind() == omp_proc_bind_false &&
                        sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  return is_known ? CPU_COUNT(&allowed) : omp_get_num_procs();
}

int processor_quota(const std::filesystem::path& root) {
  std::ifstream groups(root / "proc/self/cgroup");
  int least = no_quota;
  for (std::string number, controllers, way; std::getline(groups, number, ':') &&
                                             std::getline(groups, controllers, ':') &&
                                             std::getline(groups, way);) {
    if (controllers.empty() || (',' + controllers + ',').find(",cpu,") != std::string::npos)
      least = std::min(least, least_quota(root / "sys/fs/cgroup" / controllers, way));
  }
  return least;
}

// OpenMP's own default is from when it was loaded, and a host may have pinned itself since.
int default_thread_count() {
  if (is_count_given()) return omp_get_max_threads();
  return std::min({omp_get_max_threads(), allowed_processors(), own_quota()});
}

void limit_threads(int count) { omp_set_num_threads(count); }

void share_processors(int processes) {
  if (processes <= 1 || is_count_given()) return;
  const int all = std::min(static_cast<int>(std::thread::hardware_concurrency()), own_quota());
  omp_set_num_threads(std::clamp(all / processes, 1, default_thread_count()));
}

}  // namespace qrcuda
