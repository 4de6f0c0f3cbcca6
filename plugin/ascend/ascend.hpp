#pragma once

// ASCEND's headers define macros with everyday names, so include this after all others.
extern "C" {
// clang-format off
#include <ascend/general/platform.h>
#include <ascend/utilities/error.h>
#include <ascend/compiler/instance_enum.h>
#include <ascend/compiler/expr_types.h>
#include <ascend/compiler/atomvalue.h>
#include <ascend/compiler/func.h>
#include <ascend/compiler/instance_io.h>
#include <ascend/compiler/mathinst.h>
#include <ascend/compiler/relation_util.h>
#include <ascend/system/slv_client.h>
#include <ascend/system/block.h>
#include <ascend/system/cond_config.h>
#include <ascend/system/relman.h>
#include <ascend/solver/solver.h>
// clang-format on
}
