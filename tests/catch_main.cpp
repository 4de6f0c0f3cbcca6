#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

#include "core/support/scratch_folder.hpp"

int main(int argc, char** argv) {
  // The tests neither see nor change the user's preferred units and recent files.
  const qrcuda::ScratchFolder home;
  for (const char* name : {"XDG_CONFIG_HOME", "XDG_DATA_HOME"})
    setenv(name, home.path().c_str(), 1);
  return Catch::Session().run(argc, argv);
}
