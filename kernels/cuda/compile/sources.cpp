#include "kernels/cuda/compile/sources.hpp"

#include "codegen/cuda_source.hpp"

namespace qrcuda::gpu {
namespace {

constexpr const char* step_rules =
#include "step_rules.hpp.inc"
    ;
constexpr const char* probe_rules =
#include "probe_rules.hpp.inc"
    ;
constexpr const char* search_layout =
#include "search_layout.hpp.inc"
    ;
constexpr const char* search_kernels =
#include "search_kernels.cu.inc"
    ;
constexpr const char* step_layout =
#include "step_layout.hpp.inc"
    ;
constexpr const char* step_kernels =
#include "step_kernels.cu.inc"
    ;
constexpr const char* tile_layout =
#include "tile_layout.hpp.inc"
    ;
constexpr const char* tile_algebra =
#include "tile_algebra.hpp.inc"
    ;
constexpr const char* tile_probe =
#include "tile_probe.hpp.inc"
    ;
constexpr const char* tile_newton =
#include "tile_newton.hpp.inc"
    ;
constexpr const char* tile_phases =
#include "tile_phases.hpp.inc"
    ;
constexpr const char* scenario_kernels =
#include "scenario_kernels.cu.inc"
    ;
constexpr const char* term_layout =
#include "term_layout.hpp.inc"
    ;
constexpr const char* term_kernels =
#include "term_kernels.cu.inc"
    ;

}  // namespace

std::string term_source() { return codegen::lane_source() + term_layout + term_kernels; }

std::string search_source() { return std::string(step_rules) + search_layout + search_kernels; }

std::string step_source() {
  return std::string(step_rules) + search_layout + step_layout + step_kernels;
}

std::string scenario_source(int warps) {
  return "#define QRCUDA_WARPS " + std::to_string(warps) + '\n' + step_rules + probe_rules +
         tile_layout + tile_algebra + tile_probe + tile_newton + tile_phases + scenario_kernels;
}

}  // namespace qrcuda::gpu
