#pragma once

#include "solver/diagnosis/wording.hpp"
#include "solver/verification.hpp"
#include "solver/workspace.hpp"

namespace qrcuda::diagnosis {

// Blocks that fail alike are described once, with a count.
std::vector<Finding> explain_failures(const Workspace& work, const Schedule& schedule,
                                      std::span<const Failure> failures, const Verifier& verifier,
                                      const Wording& wording);

// For equations that do not hold although no block has failed. `lead` says what they are.
std::vector<Finding> explain_violations(std::string kind, std::string_view lead,
                                        std::span<const Violation> violations,
                                        const Verifier& verifier, const Wording& wording);

}  // namespace qrcuda::diagnosis
