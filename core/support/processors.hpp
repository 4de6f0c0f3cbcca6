#pragma once

#include <filesystem>

namespace qrcuda {

// Those that this thread may run on.
int allowed_processors();

// OMP_NUM_THREADS; or the processors that this thread may run on, within the process's quota.
int default_thread_count();

// Lowers this thread's default to its share, where several processes may use the same processors.
void share_processors(int processes);

// Sets the default of this thread, as for reading files.
void limit_threads(int count);

// How many processors' worth of time the control groups allow, rounded up; without a limit, the
// largest int. The files of /proc and /sys are looked for under `root`.
int processor_quota(const std::filesystem::path& root);

}  // namespace qrcuda
