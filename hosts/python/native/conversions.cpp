#include "hosts/python/native/conversions.hpp"

#include <nanobind/stl/vector.h>

#include "core/support/text.hpp"
#include "hosts/session/summary.hpp"

namespace qrcuda::python {

nb::str text(std::string_view raw) {
  const std::string utf8 = as_utf8(raw);
  return nb::str(utf8.data(), utf8.size());
}

nb::dict record_of(Outcome outcome) {
  const Report& report = outcome.report;
  nb::dict record;
  record["status"] = text(status_of(report));
  record["roots"] = report.roots;
  record["code"] = solve_result_of(report.status);
  record["outcome"] = nb::cast(std::move(outcome));
  return record;
}

void bind_outcome(nb::module_& module) {
  nb::class_<Outcome>(module, "Outcome")
      .def("json", [](const Outcome& o) { return text(to_json(o.report, {}, o.seconds)); })
      .def("summary", [](const Outcome& o) { return text(summary(o.report, o.seconds)); })
      .def("picture", [](const Outcome& o) { return text(o.report.picture); })
      .def("numbers", [](const Outcome& o) {
        nb::list numbers;
        for (const Finding& finding : o.report.diagnosis)
          numbers.append(nb::make_tuple(finding.equation_numbers, finding.variable_numbers));
        return numbers;
      });
}

}  // namespace qrcuda::python
