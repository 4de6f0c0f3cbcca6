#pragma once

#include "core/support/scratch_folder.hpp"
#include "hosts/session/ascend_model.hpp"
#include "hosts/session/session.hpp"
#include "tests/solving.hpp"

namespace qrcuda::test {

// A file of ASCEND text after `REQUIRE "atoms.a4l";` (line 1), opened and put through some steps.
class Script {
 public:
  // `table` is the file t.csv beside it.
  explicit Script(const std::string& text, const std::string& steps = "",
                  const AscendOptions& options = {}, const std::string& table = "")
      : Script(open(text, options, table), steps) {}
  explicit Script(std::unique_ptr<Model> model, const std::string& steps = "")
      : session_(std::move(model), plugin::find_plugin(plugin::default_plugin)),
        report(session_.run({.steps = steps})) {}

  double operator[](const std::string& name) { return values(name).at(0).value; }
  std::vector<NamedValue> values(const std::string& pattern) {
    return session_.model().values(pattern);
  }
  Model& model() { return session_.model(); }

 private:
  static std::unique_ptr<Model> open(const std::string& text, const AscendOptions& options,
                                     const std::string& table) {
    unsetenv("ASCENDLIBRARY");
    const ScratchFolder folder;
    if (!table.empty()) folder.write("t.csv", table);
    return open_ascend_model(folder.write("m.a4c", "REQUIRE \"atoms.a4l\";\n" + text), "", options);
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
