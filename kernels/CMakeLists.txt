# Neither changes a value; without them, calls and conditions do not vectorise.
add_compile_options(-fno-math-errno -fno-trapping-math)

qrcuda_library(host
  SOURCES host_evaluator.cpp reference/backend.cpp terms/split_forms.cpp terms/term_split.cpp
  LINK qrcuda_system)

qrcuda_library(cpu
  SOURCES cpu/backend.cpp cpu/callback_tape.cpp cpu/machine.cpp cpu/native_code.cpp
          cpu/scenario_engine.cpp cpu/scenario_pass.cpp cpu/shared_calls.cpp cpu/tape_cache.cpp
          cpu/term_kernels.cpp cpu/tile_kernels.cpp
  LINK qrcuda_codegen qrcuda_host qrcuda_scenarios)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_path(XBYAK_INCLUDE_DIR xbyak/xbyak.h REQUIRED)
  target_include_directories(qrcuda_cpu SYSTEM PRIVATE "${XBYAK_INCLUDE_DIR}")
endif()
# The registers' names would clash with those of other files.
set_property(SOURCE cpu/native_code.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE cpu/machine.cpp APPEND PROPERTY COMPILE_OPTIONS -funroll-loops)
# It reads the same numbers as vectors and one by one.
set_property(SOURCE cpu/scenario_engine.cpp APPEND PROPERTY
  COMPILE_OPTIONS -fno-strict-aliasing -Wno-psabi -ffp-contract=fast)

qrcuda_library(linear
  SOURCES linear/abandonable.cpp linear/augmented_lu.cpp linear/band_lu.cpp linear/damped_qr.cpp
          linear/dense_lu.cpp linear/factorization.cpp linear/klu_lu.cpp linear/krylov.cpp
          linear/linear_solver.cpp linear/multifrontal.cpp linear/multigrid.cpp
          linear/solver_pool.cpp linear/sparse_ldl.cpp linear/strong_diagonal.cpp
          linear/traces.cpp
  LINK qrcuda_system suitesparse::amd suitesparse::klu suitesparse::ldl)
# Its vectors would overlap those just stored, and have to wait for them.
set_property(SOURCE linear/band_lu.cpp PROPERTY COMPILE_OPTIONS -fno-tree-vectorize)

qrcuda_library(scenarios
  SOURCES scenarios/elimination.cpp scenarios/engine.cpp scenarios/plan.cpp
          scenarios/switch_pivots.cpp
  LINK qrcuda_linear)

qrcuda_module(multifrontal
  SOURCES linear/multifrontal/dissection.cpp linear/multifrontal/lapack_lu.cpp
          linear/multifrontal/serial_blas.cpp linear/multifrontal/sparse_qr.cpp
          linear/multifrontal/umfpack_lu.cpp
  LINK qrcuda_linear suitesparse::umfpack suitesparse::spqr suitesparse::cholmod LAPACK::LAPACK)

qrcuda_module(balls SOURCES balls/operators.cpp balls/rows.cpp balls/tables.cpp LINK qrcuda_system flint::arb)

qrcuda_library(kernels
  SOURCES balls/balls.cpp conditioning.cpp gpu.cpp hardware.cpp host_stepper.cpp linearization.cpp
          model_jacobian.cpp probe.cpp refinement.cpp scaling.cpp
  LINK qrcuda_cpu qrcuda_linear)
target_compile_definitions(qrcuda_kernels PRIVATE
  QRCUDA_HAS_CUDA=$<BOOL:${QRCUDA_HAS_CUDA}> QRCUDA_HAS_CUDSS=$<BOOL:${QRCUDA_HAS_CUDSS}>)

if(QRCUDA_HAS_CUDA)
  add_subdirectory(cuda)
endif()
