#include "readers/ascend/parse/builtin_library.hpp"

namespace qrcuda::ascend {

std::optional<std::string_view> builtin_file(std::string_view name) {
  if (name == "atoms.a4l") {
    return
#include "atoms.a4l.inc"
        ;
  }
  if (name == "basemodel.a4l") {
    return
#include "basemodel.a4l.inc"
        ;
  }
  if (name == "measures.a4l") {
    return
#include "measures.a4l.inc"
        ;
  }
  if (name == "system.a4l") {
    return
#include "system.a4l.inc"
        ;
  }
  return std::nullopt;
}

}  // namespace qrcuda::ascend
