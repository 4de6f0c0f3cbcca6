#include <sched.h>

#include <thread>

#include "core/support/error.hpp"
#include "core/support/file.hpp"
#include "core/support/parallel.hpp"
#include "core/support/scratch_folder.hpp"
#include "core/support/text.hpp"
#include "tests/catch.hpp"

namespace qrcuda::test {
namespace fs = std::filesystem;

TEST_CASE("a file is replaced whole, through a link, and no draft is left") {
  const ScratchFolder folder;
  const fs::path target = folder.write("target", "old");
  fs::create_symlink(target, folder.path() / "link");
  write_file(folder.path() / "link", std::string(100'000, 'x'));
  CHECK(read_file(target) == std::string(100'000, 'x'));
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE("file errors name the file and the cause") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(read_file(folder.path() / "absent"), mentions("absent: cannot read: No such"));
  CHECK_THROWS_WITH(read_file(folder.path()), mentions("Is a directory"));
  CHECK_THROWS_WITH(write_file(folder.path() / "no/file", ""), mentions("file: cannot write"));
}

TEST_CASE("a parallel loop does each item once, also with more threads than processors") {
  const int threads = 4 * default_thread_count();
  std::vector<int> calls(1001);
  for (int round = 0; round < 50; ++round) {
    parallel_for(calls.size(), threads, [&](size_t k) { ++calls[k]; });
  }
  CHECK(std::ranges::count(calls, 50) == 1001);
  const auto fail = [](size_t k) {
    if (k == 7) throw InputError("seven");
  };
  CHECK_THROWS_WITH(parallel_for(100, threads, fail), mentions("seven"));
}

TEST_CASE("threads that were spread out at their start are free to move again") {
  const auto allowed = [] {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : -1;
  };
  std::vector<int> counts(64);
  // A new thread starts a team of its own.
  std::thread([&] {
    parallel_for(counts.size(), default_thread_count(), [&](size_t k) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      counts[k] = allowed();
    });
  }).join();
  if (std::getenv("OMP_PROC_BIND") == nullptr && std::getenv("OMP_PLACES") == nullptr)
    CHECK(counts == std::vector(counts.size(), allowed()));
}

TEST_CASE("a thread that has pinned itself to one processor works alone") {
  int count = 0;
  std::thread([&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) == 0) count = default_thread_count();
  }).join();
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  if (!is_set("OMP_NUM_THREADS") && !is_set("OMP_PROC_BIND") && !is_set("OMP_PLACES"))
    CHECK(count == 1);
}

TEST_CASE("the tightest control group on the way sets the quota of processors") {
  const ScratchFolder root;
  CHECK(processor_quota(root.path()) == std::numeric_limits<int>::max());
  root.write("proc/self/cgroup", "0::/jobs/one\n");
  root.write("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  CHECK(processor_quota(root.path()) == 3);
  root.write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/unseen\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  CHECK(processor_quota(root.path()) == std::numeric_limits<int>::max());
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  CHECK(processor_quota(root.path()) == 1);
}

TEST_CASE("wildcards treat brackets as text") {
  CHECK(matches_wildcard("T[*]", "T[12]"));
  CHECK(matches_wildcard("*", ""));
  CHECK(matches_wildcard("a*b*b", "abb"));
  CHECK_FALSE(matches_wildcard("a*b*b", "ab"));
  CHECK_FALSE(matches_wildcard("T[12]", "T1"));
  CHECK_FALSE(matches_wildcard("ab*ba", "aba"));
}

TEST_CASE("numbers are parsed whole") {
  CHECK(parse_number("+1.5e3") == 1500.0);
  CHECK_FALSE(parse_number("1,5"));
  CHECK_FALSE(parse_number(""));
}

TEST_CASE("only close words are suggested") {
  const std::vector<std::string> words{"tolerance", "threads", "linear"};
  CHECK(suggestion("tolerence", words) == "; did you mean tolerance?");
  CHECK(suggestion("LINEAR", words) == "; did you mean linear?");
  CHECK(suggestion("pressure", words).empty());
}

}  // namespace qrcuda::test
