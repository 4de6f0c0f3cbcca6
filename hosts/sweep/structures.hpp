#pragma once

#include "hosts/session/session.hpp"
#include "hosts/sweep/results.hpp"

namespace qrcuda::sweep {

// The values, in their order, of those inputs that are constants.
struct Structure {
  Structure(std::span<const NamedValue> inputs, std::span<const double> values);

  Variation variation;
  std::string title;  // "trays = 20, feed_tray = 8"
};

// The session's sweep or, if some inputs are constants, one that opens a model for each structure.
// Its base case comes from `steps` or, without those, from on_load and the session's changes.
// The session and the steps must outlive the sweep.
std::unique_ptr<plugin::Sweep> begin_sweep(Session& session, const Columns& columns,
                                           plugin::SweepControls controls,
                                           const Session::Request* steps = nullptr);

}  // namespace qrcuda::sweep
