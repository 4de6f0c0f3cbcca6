#pragma once

#include <string_view>

#include "core/support/stopwatch.hpp"
#include "solver/monitor.hpp"

namespace qrcuda::cli {

// Turns Ctrl-C into a clean stop, and shows a progress line if standard error is a terminal.
class Terminal {
 public:
  Terminal() = default;
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() { clear_line(); }

  // Ctrl-C kills until this is called.
  Monitor monitor();
  // In place of a solve's progress.
  void show_bar(std::int64_t done, std::int64_t all);
  void clear_line();

 private:
  bool is_due();
  void show_line(const std::string& line);
  void show(const Progress& progress);

  Stopwatch clock_;
  double next_update_ = 0.2;  // A quick solve shows nothing.
  bool line_is_shown_ = false;
};

// To standard output; throws InputError if that fails.
void print(std::string_view text);
void print_message(std::string_view text);

// Settings that suit a short-lived program, and that a library must not impose on its host.
void tune_process();
// How far beyond its needs a heap is then grown.
inline constexpr int heap_padding = 32 << 20;

// Ends the process without destructors. Freeing a large model takes time, and CUDA may still be
// starting in the background, where nothing needs it any more.
[[noreturn]] void exit_now(int status);

}  // namespace qrcuda::cli
