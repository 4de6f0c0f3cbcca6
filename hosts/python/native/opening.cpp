#include "hosts/python/native/opening.hpp"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "hosts/python/native/functions.hpp"
#include "hosts/session/stored/case_file.hpp"

namespace qrcuda::python {
namespace {

using Texts = std::vector<std::string>;
using Structure = std::map<std::string, std::string>;
// By name: the function, and its gradient or None.
using Functions = std::map<std::string, std::pair<nb::object, nb::object>>;

std::vector<Structural> list_of(const Structure& structure) {
  std::vector<Structural> all;
  for (const auto& [name, value] : structure) all.push_back({name, value});
  return all;
}

Structure map_of(const std::vector<Structural>& structure) {
  Structure all;
  for (const auto& [name, value] : structure) all[name] = value;
  return all;
}

ascend::FunctionLookup lookup_of(const Functions& functions, const Texts& libraries,
                                 const std::shared_ptr<Mailbox>& mailbox) {
  std::map<std::string, std::shared_ptr<PythonFunction>, std::less<>> own;
  for (const auto& [name, given] : functions)
    own[name] = std::make_shared<PythonFunction>(name, given.first, given.second, mailbox);
  return [own, others = functions_in(libraries)](std::string_view name, Index output, Index count) {
    const auto found = own.find(name);
    return found != own.end() ? found->second->output(output, count) : others(name, output, count);
  };
}

// Those of an .nl file are read when first used, and by then a script may have removed its files.
void read_names(Model& model) {
  if (model.system().variable_count > 0) model.names().variable(0);
  if (model.system().equation_count > 0) model.names().equation(0);
}

Host* open_file(const std::filesystem::path& file, const std::string& model,
                const std::string& solver, const Structure& structure, const Functions& functions,
                const Texts& libraries) {
  std::unique_ptr<Host> host;
  const auto mailbox = std::make_shared<Mailbox>();
  const AscendOptions options{{list_of(structure)}, {}, lookup_of(functions, libraries, mailbox)};
  const auto open = [&](const Monitor& /*monitor*/) {
    host = std::make_unique<Host>(open_model(file, model, options), solver, mailbox);
    read_names(host->model());
  };
  run_interruptibly(open, *mailbox);
  return host.release();
}

nb::tuple varied(Host& host, const Structure& structure, Texts outputs) {
  auto other = std::make_unique<Host>(host, Variation{list_of(structure), std::move(outputs)});
  const Outcome outcome = other->take_changes(host);
  return nb::make_tuple(nb::cast(other.release(), nb::rv_policy::take_ownership),
                        record_of(outcome));
}

}  // namespace

void bind_opening(nb::module_& module, nb::class_<Host>& host) {
  module.def("open", open_file, nb::rv_policy::take_ownership);
  module.def("structure_in",
             [](const std::filesystem::path& file) { return map_of(read_case(file).structure); });
  host.def("varied", varied)
      .def("structure", [](Host& h) { return map_of(h.model().structure()); })
      .def("is_expression",
           [](Host& h, std::string_view words) { return is_expression(h.model(), words); })
      .def("is_structural",
           [](Host& h, std::string_view name) { return h.model().is_structural(name); });
}

}  // namespace qrcuda::python
