#pragma once

#include "core/support/scratch_folder.hpp"
#include "hosts/session/session.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {

// A file of ASCEND text after `REQUIRE "atoms.a4l";` (line 1), opened and put through some steps.
class Script {
 public:
  explicit Script(const std::string& text, const std::string& steps = "")
      : session_(open(text), plugin::find_plugin(plugin::default_plugin)),
        report(session_.run({.steps = steps})) {}

  double operator[](const std::string& name) { return values(name).at(0).value; }
  std::vector<NamedValue> values(const std::string& pattern) {
    return session_.model().values(pattern);
  }
  Model& model() { return session_.model(); }

 private:
  static std::unique_ptr<Model> open(const std::string& text) {
    unsetenv("ASCENDLIBRARY");
    const ScratchFolder folder;
    return open_model(folder.write("m.a4c", "REQUIRE \"atoms.a4l\";\n" + text), "");
  }

  Session session_;

 public:
  Report report;
};

// The model `m`, with these declarations and this on_load.
inline std::string model(const std::string& body, const std::string& on_load = "") {
  return "MODEL m; " + body + " METHODS METHOD on_load; " + on_load + " END on_load; END m;";
}

}  // namespace qrcuda::test
