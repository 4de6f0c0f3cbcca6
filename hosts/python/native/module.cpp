// The module qrcuda._core. Its signatures are in hosts/python/qrcuda/_core.pyi.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "hosts/python/native/assembler.hpp"
#include "hosts/python/native/opening.hpp"
#include "hosts/python/native/pyomo_model.hpp"
#include "hosts/python/native/pyomo_reader.hpp"
#include "hosts/python/native/studies.hpp"
#include "hosts/python/native/sweeps.hpp"
#include "hosts/python/native/worker.hpp"
#include "hosts/session/stored/case_file.hpp"
#include "hosts/session/summary.hpp"
#include "plugin/host/ipopt_options.hpp"

namespace qrcuda::python {
namespace {

using Numbers = std::vector<double>;
using Indices = std::vector<Index>;

void translate_errors(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(nb::module_::import_("qrcuda._errors").attr("InputError").ptr(),
                    text(error.what()).ptr());
  }
}

nb::list rows_of(const std::vector<NamedValue>& values) {
  nb::list rows;
  for (const NamedValue& v : values)
    rows.append(
        nb::make_tuple(text(v.name), v.value, text(v.unit.text), v.unit.dimension, v.variable));
  return rows;
}

nb::tuple linearize(Host& host, const std::optional<Indices>& equations) {
  plugin::SparseRows rows = host.linearize(equations);
  return nb::make_tuple(rows.equations, array(std::move(rows.residuals)),
                        array(std::move(rows.slopes)), array(std::move(rows.columns)),
                        array(std::move(rows.row_start)));
}

void bind_solving(nb::class_<Host>& host) {
  host.def("run",
           [](Host& h, const std::string& steps, const plugin::Settings& settings) {
             return record_of(h.run(steps, settings));
           })
      .def(
          "diagnose",
          [](Host& h, const plugin::Settings& settings) { return record_of(h.diagnose(settings)); })
      .def("recall", [](Host& h, Numbers values) { h.session().recall(std::move(values)); })
      .def("linearize", linearize, nb::arg("equations").none())
      .def("cautions",
           [](Host& h) {
             nb::list notes;
             for (const std::string& note : h.session().cautions()) notes.append(text(note));
             return notes;
           })
      .def("restore_start", [](Host& h) { h.session().restore_start(); })
      .def("point", [](Host& h) { return h.model().state().value; })
      .def("fixed", [](Host& h) { return h.model().state().fixed; });
}

void bind_named_values(nb::class_<Host>& host) {
  host.def("name", [](Host& h) { return text(h.model().name()); })
      .def("methods", [](Host& h) { return h.model().methods(); })
      .def("size",
           [](Host& h) {
             return std::pair(h.model().system().equation_count, h.model().system().variable_count);
           })
      .def("variable_name", [](Host& h, Index v) { return text(h.model().names().variable(v)); })
      .def("equation_name", [](Host& h, Index e) { return text(h.model().names().equation(e)); })
      .def("values",
           [](Host& h, std::string_view pattern) { return rows_of(h.model().values(pattern)); })
      .def("value", [](Host& h, Index v) { return h.model().value(v); })
      .def("assign", [](Host& h, std::string_view name,
                        std::string_view value) { h.model().assign(name, value); })
      .def(
          "quantity",
          [](Host& h, Index v, std::string_view words, std::string name) {
            return read_quantity(h.model(), {.name = std::move(name), .variable = v}, words);
          },
          nb::arg(), nb::arg(), nb::arg() = "")
      .def("in_units",
           [](Host& h, Index v, double value, std::string_view units) {
             return h.model().parse_unit(v, units).from_si(value);
           })
      .def("save",
           [](Host& h, const std::filesystem::path& file, const plugin::Settings& settings) {
             for (const auto& [key, value] : settings)
               h.session().plugin().check_setting(key, value);
             write_case(file, h.session().capture(settings));
           })
      .def("load",
           [](Host& h, const std::filesystem::path& file) {
             return h.session().load(read_case(file)).notes(SIZE_MAX);
           })
      .def("bounds",
           [](Host& h, Index v) {
             const State& state = h.model().state();
             return std::pair(state.lower.at(v), state.upper.at(v));
           })
      .def("set", [](Host& h, Index v, Model::Field field, double number) {
        h.model().set(v, field, number);
      });
}

PyomoModel& pyomo_model(Host& host) { return dynamic_cast<PyomoModel&>(host.model()); }

// `constant_of(leaf)` is None for a leaf that is to be a variable.
nb::tuple open_rows(PyomoReader& reader, const Indices& rows,
                    const std::vector<std::tuple<Index, double, double>>& ranges,
                    const nb::list& components, const std::optional<nb::callable>& constant_of,
                    const std::string& solver) {
  const Uses uses = reader.uses_of(rows);
  nb::list variables;
  std::vector<std::optional<double>> constants(uses.leaves.size());
  for (size_t k = 0; k < constants.size(); ++k) {
    const nb::object leaf = reader.leaf(uses.leaves[k]);
    if (constant_of) constants[k] = nb::cast<std::optional<double>>((*constant_of)(leaf));
    if (!constants[k]) variables.append(leaf);
  }
  std::vector<Inequality> inequalities;
  for (const auto& [row, lower, upper] : ranges) inequalities.push_back({row, lower, upper});
  Assembly made = assemble(reader.algebra(), rows, inequalities, uses, constants);
  State state(made.system.variable_count, made.system.equation_count);
  auto model =
      std::make_unique<PyomoModel>(std::move(made.system), std::move(state), variables, components);
  return nb::make_tuple(
      nb::cast(new Host(std::move(model), solver, reader.mailbox()), nb::rv_policy::take_ownership),
      variables, made.dropped_terms);
}

void bind_pyomo(nb::module_& module, nb::class_<Host>& host) {
  nb::class_<PyomoReader>(module, "PyomoReader")
      .def(nb::init<nb::object>())
      .def("read", &PyomoReader::read)
      .def("forget_changed", &PyomoReader::forget_changed)
      .def("open", open_rows, nb::arg("rows"), nb::arg("ranges"), nb::arg("components"),
           nb::arg("constant_of").none(), nb::arg("solver"));
  host.def("include",
           [](Host& h, const Indices& equations, const Indices& objectives) {
             return pyomo_model(h).include(equations, objectives);
           })
      .def("set_variables",
           [](Host& h, const Numbers& values, const Flags& fixed, const Numbers& lower,
              const Numbers& upper, const Numbers& nominal) {
             pyomo_model(h).set_variables(values, fixed, lower, upper, nominal);
           })
      .def("set_unsupported",
           [](Host& h, std::string reason) { pyomo_model(h).set_unsupported(std::move(reason)); })
      .def("set_equation_nominals", [](Host& h, const Numbers& nominal) {
        Numbers& own = pyomo_model(h).state().equation_nominal;
        for (size_t k = 0; k < own.size(); ++k) own[k] = nominal.at(k);
      });
}

void bind(nb::module_& module) {
  nb::set_leak_warnings(false);  // Pyomo keeps solvers in its registries until the end.
  nb::register_exception_translator(translate_errors);
  module.attr("version") = QRCUDA_VERSION;
  nb::enum_<Model::Field>(module, "Field")
      .value("VALUE", Model::Field::Value)
      .value("LOWER", Model::Field::Lower)
      .value("UPPER", Model::Field::Upper)
      .value("FIXED", Model::Field::Fixed);
  bind_outcome(module);
  nb::class_<Host> host(module, "Host");
  bind_solving(host);
  bind_sweeps(host);
  bind_studies(module);
  bind_named_values(host);
  bind_pyomo(module, host);
  bind_opening(module, host);
  nb::list statuses;
  for (int number = 0; number <= int(Status::Interrupted); ++number)
    statuses.append(text(name_of(Status(number))));
  module.attr("statuses") = statuses;
  module.attr("default_solver") = plugin::default_plugin;
  module.def("translate_ipopt_options", [](plugin::Settings settings) {
    const std::vector<std::string> notes = plugin::translate_ipopt_options(settings);
    return std::pair(settings, notes);
  });
}

}  // namespace
}  // namespace qrcuda::python

NB_MODULE(_core, module) { qrcuda::python::bind(module); }
