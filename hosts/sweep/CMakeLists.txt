qrcuda_library(sweep
  SOURCES communicator.cpp curve.cpp output_file.cpp plot.cpp replacing.cpp results.cpp rounds.cpp
          route_notes.cpp setup.cpp sink.cpp structures.cpp inputs/case_table.cpp inputs/cases.cpp
          inputs/headings.cpp inputs/samples.cpp inputs/side.cpp
  LINK qrcuda_session qrcuda_statistics Threads::Threads nlohmann_json::nlohmann_json)
target_compile_definitions(qrcuda_sweep PRIVATE QRCUDA_HAS_MPI=$<BOOL:${MPI_C_FOUND}>)

if(MPI_C_FOUND)
  qrcuda_module(mpi SOURCES mpi.cpp LINK qrcuda_support MPI::MPI_C)
  target_compile_definitions(qrcuda_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
