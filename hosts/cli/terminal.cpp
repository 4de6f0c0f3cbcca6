#include "hosts/cli/terminal.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "core/support/error.hpp"
#include "core/support/parallel.hpp"

namespace qrcuda::cli {
namespace {

std::atomic<bool> stop_requested = false;

}  // namespace

Monitor Terminal::monitor() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;  // A second Ctrl-C kills.
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  Monitor monitor{[] { return stop_requested.load(); }};
  if (isatty(STDERR_FILENO) != 0) {
    monitor.on_progress = [this](const Progress& progress) { show(progress); };
  }
  return monitor;
}

void Terminal::clear_line() {
  if (line_is_shown_) std::fputs("\r\033[K", stderr);
  line_is_shown_ = false;
}

bool Terminal::is_due() {
  if (clock_.seconds() < next_update_) return false;
  next_update_ = clock_.seconds() + 0.1;
  return isatty(STDERR_FILENO) != 0;
}

void Terminal::show_line(const std::string& line) {
  std::fputs(fmt::format("\r{}\033[K", line).c_str(), stderr);
  line_is_shown_ = true;
}

void Terminal::show(const Progress& progress) {
  if (!is_due()) return;
  std::string line =
      fmt::format("{:.1f} s, {}% solved", clock_.seconds(),
                  100L * progress.equations_solved / std::max(progress.equations, 1));
  if (progress.iteration > 0) {
    line += fmt::format(", iteration {} on the {}, residual {:.1e}", progress.iteration,
                        progress.on_gpu ? "GPU" : "CPU", progress.residual);
  }
  show_line(line);
}

void Terminal::show_bar(std::int64_t done, std::int64_t all) {
  constexpr int width = 30;
  if (done == 0 || !is_due()) return;
  const double part = double(done) / double(all);
  show_line(fmt::format("[{:<{}}] {} of {}, {:.0f} s left", std::string(size_t(part * width), '#'),
                        width, done, all, clock_.seconds() * (1 - part) / part));
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw InputError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

void print_message(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fputc('\n', stderr);
}

void tune_process() {
  // A second pool of spinning threads would fight ours for the processors.
  setenv("OPENBLAS_NUM_THREADS", "1", 0);
#ifdef __GLIBC__
  // Page faults are a quarter of a large run unless each phase reuses the last one's memory.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, heap_padding);
  // What a thread frees in a heap of its own, the next phase cannot use.
  mallopt(M_ARENA_MAX, std::max(allowed_processors() / 2, 1));
#endif
}

void exit_now(int status) { std::quick_exit(status); }

}  // namespace qrcuda::cli
