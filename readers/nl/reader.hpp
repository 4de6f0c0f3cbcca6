#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/system/state.hpp"
#include "core/system/system.hpp"
#include "readers/nl/function_libraries.hpp"
#include "readers/nl/header.hpp"

namespace qrcuda::nl {

struct Model {
  Header header;
  System system;                           // Equation k is constraint k.
  State state;                             // A variable with equal bounds is fixed.
  std::vector<Index> objective_variables;  // With repeats, and perhaps intermediates.
  // The first objective as an intermediate, or -1 if there is none or it is a constant.
  Index objective = -1;
  bool is_maximized = false;
  // Why qrcuda does not solve this kind of model, if it does not; only the header is then set.
  std::string unsupported;
  FunctionFinder functions;  // Only while it is read.
};

// Both throw InputError for a malformed file.
Model read(const std::filesystem::path& path, const FunctionFinder& functions = {});
// The result is the same for any number of threads.
Model parse(const std::string& file, std::string_view content, int threads = 1);

}  // namespace qrcuda::nl
