#include "python/native/conversions.hpp"

#include <nanobind/stl/vector.h>

#include "session/summary.hpp"
#include "support/text.hpp"

namespace qrcuda::python {

nb::str text(std::string_view raw) {
  const std::string utf8 = as_utf8(raw);
  return nb::str(utf8.data(), utf8.size());
}

nb::dict record_of(const Outcome& outcome) {
  nb::list numbers;
  for (const Finding& finding : outcome.report.diagnosis)
    numbers.append(nb::make_tuple(finding.equation_numbers, finding.variable_numbers));
  nb::dict record;
  record["json"] = text(outcome.json);
  record["summary"] = text(outcome.summary);
  record["picture"] = text(outcome.report.picture);
  record["numbers"] = numbers;
  record["roots"] = outcome.report.roots;
  record["code"] = solve_result_of(outcome.report.status);
  return record;
}

}  // namespace qrcuda::python
