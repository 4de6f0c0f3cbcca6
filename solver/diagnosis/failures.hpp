#pragma once

#include "solver/diagnosis/wording.hpp"
#include "solver/verdict/verdict.hpp"
#include "solver/verdict/verification.hpp"

namespace qrcuda::diagnosis {

// Blocks that fail alike are described once, with a count.
std::vector<Finding> explain_failures(const Workspace& work, const Schedule& schedule,
                                      std::span<const Failure> failures, const Verifier& verifier,
                                      Judge& judge, const Wording& wording);

// Why a point that looks like a root is none.
std::vector<Finding> explain_refusal(const Verdict& verdict, const Wording& wording);

// For equations that do not hold although no block has failed. `lead` says what they are.
std::vector<Finding> explain_violations(std::string kind, std::string_view lead,
                                        std::span<const Violation> violations,
                                        const Verifier& verifier, const Wording& wording);

}  // namespace qrcuda::diagnosis
