#pragma once

// The least that a host of ASCEND's C library needs. Include this after all other headers.
#include <fmt/core.h>

#include <stdexcept>
#include <string>

#include "core/support/text.hpp"

// Last.
#include "plugin/ascend/ascend.hpp"
extern "C" {
#include <ascend/compiler/ascCompiler.h>
#include <ascend/compiler/initialize.h>
#include <ascend/compiler/instquery.h>
#include <ascend/compiler/module.h>
#include <ascend/compiler/name.h>
#include <ascend/compiler/packages.h>
#include <ascend/compiler/parser.h>
#include <ascend/compiler/simlist.h>
#include <ascend/compiler/slvreq.h>
#include <ascend/compiler/symtab.h>
#include <ascend/system/system.h>
#include <ascend/utilities/ascEnvVar.h>
}

inline void start_ascend() {
  Asc_CompilerInit(1);
  for (const char* variable : {"ASCENDLIBRARY", "ASCENDSOLVERS"}) Asc_ImportPathList(variable);
}

inline Instance* instantiate(const char* file, const char* model) {
  int status = 0;
  Instance* simulation = nullptr;
  if (Asc_OpenModule(file, &status) != nullptr && zz_parse() == 0) {
    simulation = SimsCreateInstance(AddSymbol(model), AddSymbol("model"), e_normal, nullptr);
  }
  if (simulation != nullptr) return simulation;
  throw std::runtime_error(fmt::format("ASCEND cannot make {} from {}", model, file));
}

inline int load_solver(const std::string& name) {
  package_load(qrcuda::lower_case(name).c_str(), nullptr);
  if (const SlvFunctionsT* solver = solver_engine_named(name.c_str())) return solver->number;
  throw std::runtime_error(fmt::format("there is no solver {} on ASCENDSOLVERS", name));
}
