#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "support/error.hpp"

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

void Terminal::show(const Progress& progress) {
  const double now = clock_.seconds();
  if (now < next_update_) return;
  next_update_ = now + 0.1;
  std::string line =
      fmt::format("\r{:.1f} s, {}% solved", now,
                  100L * progress.equations_solved / std::max(progress.equations, 1));
  if (progress.iteration > 0) {
    line += fmt::format(", iteration {} on the {}, residual {:.1e}", progress.iteration,
                        progress.on_gpu ? "GPU" : "CPU", progress.residual);
  }
  std::fputs((line + "\033[K").c_str(), stderr);
  line_is_shown_ = true;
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
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_TOP_PAD, 4 << 20);
#endif
}

void exit_now(int status) { std::_Exit(status); }

}  // namespace qrcuda::cli
