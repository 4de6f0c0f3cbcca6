#pragma once

#include "hosts/session/ascend_model.hpp"

namespace qrcuda {

// Chooses the reader by the file's extension. `model_name` may be empty. Throws InputError.
std::unique_ptr<Model> open_model(const std::filesystem::path& file, const std::string& model_name,
                                  const AscendOptions& options = {});

// The functions of these libraries, which are loaded now. Throws InputError.
ascend::FunctionLookup functions_in(std::vector<std::string> libraries);

}  // namespace qrcuda
