#pragma once

#include <filesystem>
#include <memory>

#include "hosts/session/model.hpp"
#include "readers/ascend/equations/imported_functions.hpp"

namespace qrcuda {

struct AscendOptions {
  Variation variation;
  // Those that name parameters or constants are taken as structure, and the others passed over.
  std::vector<Structural> settings;
  ascend::FunctionLookup functions;
};

// `model_name` may be empty. Throws InputError.
std::unique_ptr<Model> open_ascend_model(const std::filesystem::path& file,
                                         const std::string& model_name,
                                         const AscendOptions& options = {});

}  // namespace qrcuda
