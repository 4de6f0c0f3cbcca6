#include "kernels/cuda/compile/form_groups.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace qrcuda::gpu {
namespace {

// By the values that are alive at one time. The second class takes about 128 registers.
constexpr std::array register_classes{codegen::most_alive_if_light, 40};
constexpr int most_instructions = 1200;

struct FormGroup {
  std::vector<size_t> members;
  int instructions = 0;
};

}  // namespace

std::vector<std::vector<size_t>> group_forms(std::span<const codegen::DeviceForm> forms) {
  std::vector<FormGroup> groups;
  std::array<FormGroup, register_classes.size() + 1> open;
  for (size_t k = 0; k < forms.size(); ++k) {
    FormGroup& group = open[std::ranges::lower_bound(register_classes, forms[k].most_alive) -
                            register_classes.begin()];
    if (group.instructions + forms[k].instructions > most_instructions) {
      groups.push_back(std::exchange(group, {}));
    }
    group.members.push_back(k);
    group.instructions += forms[k].instructions;
  }
  groups.insert(groups.end(), open.begin(), open.end());
  std::ranges::stable_sort(groups, std::greater<>(), &FormGroup::instructions);
  std::vector<std::vector<size_t>> members;
  for (FormGroup& group : groups) {
    if (!group.members.empty()) members.push_back(std::move(group.members));
  }
  return members;
}

std::string group_source(std::span<const codegen::DeviceForm> forms,
                         std::span<const size_t> group) {
  std::vector<codegen::DeviceForm> own;
  for (const size_t k : group) own.push_back(forms[k]);
  return codegen::cuda_source(own);
}

}  // namespace qrcuda::gpu
