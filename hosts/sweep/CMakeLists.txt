qrcuda_library(sweep
  SOURCES case_table.cpp cases.cpp communicator.cpp curve.cpp headings.cpp output_file.cpp plot.cpp
          replacing.cpp results.cpp rounds.cpp route_notes.cpp samples.cpp setup.cpp side.cpp
          sink.cpp structures.cpp
  LINK qrcuda_session qrcuda_statistics Threads::Threads nlohmann_json::nlohmann_json)
target_compile_definitions(qrcuda_sweep PRIVATE QRCUDA_HAS_MPI=$<BOOL:${MPI_C_FOUND}>)

if(MPI_C_FOUND)
  qrcuda_module(mpi SOURCES mpi.cpp LINK qrcuda_support MPI::MPI_C)
  target_compile_definitions(qrcuda_mpi PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
