#pragma once

#include <filesystem>
#include <memory>

#include "hosts/session/model.hpp"

namespace qrcuda {

// `model_name` may be empty. Throws InputError.
std::unique_ptr<Model> open_ascend_model(const std::filesystem::path& file,
                                         const std::string& model_name);

}  // namespace qrcuda
