#pragma once

#include <qrcuda.h>

#include <mutex>

#include "core/system/names.hpp"
#include "core/system/system.hpp"

namespace qrcuda::plugin {

// A host's system, checked and in the shape that a SystemBuilder gives. Adds the numbers that its
// intermediates have there. Throws InputError.
System import_system(const qrcuda_system* system, std::vector<Index>& intermediates);

// Names from the host, or x[0] and equation[0] where it has none.
class HostNames : public Names {
 public:
  explicit HostNames(const qrcuda_system& system);

  Unit unit(Index variable) const override;
  std::string variable(Index variable) const override;
  std::string equation(Index equation) const override;
  std::optional<SourcePosition> position(Index equation) const override;
  std::string dimension_fault(Index equation) const override;

 private:
  std::string ask(int32_t what, Index index) const;

  decltype(qrcuda_system::describe) describe_;
  decltype(qrcuda_system::units_of) units_of_;
  void* user_;
  mutable std::mutex mutex_;
};

}  // namespace qrcuda::plugin
