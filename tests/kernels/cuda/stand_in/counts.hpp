#pragma once

// What the stand-in driver has done so far, for tests of how much work the device is given.
struct StandInCounts {
  long thread_blocks, downloads;
};
extern "C" [[gnu::visibility("default")]] StandInCounts stand_in_counts();
