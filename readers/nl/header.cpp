#include "readers/nl/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "readers/nl/scanner.hpp"

namespace qrcuda::nl {
namespace {

using Line = std::array<Index, 6>;

// Writers leave out trailing zeros beyond the `required` counts.
Line read_line(Scanner& scanner, size_t required) {
  Line line{};
  for (size_t k = 0; k < line.size() && (k < required || scanner.line_has_more()); ++k) {
    line[k] = scanner.integer();
    if (line[k] < 0) scanner.fail("a count in the header is negative");
  }
  scanner.skip_line();
  return line;
}

Index total(const Line& line) {
  const auto sum = std::accumulate(line.begin(), line.end(), std::int64_t{0});
  return static_cast<Index>(std::min<std::int64_t>(sum, std::numeric_limits<Index>::max()));
}

void read_options(Scanner& scanner, Header& header) {
  constexpr Index most_options = 9;
  const Index count = scanner.line_has_more() ? scanner.integer() : 0;
  if (count < 0 || count > most_options) scanner.fail("the header may have up to 9 options");
  for (Index k = 0; k < count; ++k) header.options.push_back(scanner.integer());
  if (count > 1 && header.options[1] == 3) header.bound_tolerance = scanner.real();
  scanner.skip_line();
}

// Variables come in four groups, each with its integers last: nonlinear in both constraints and
// objectives, in constraints alone, in objectives alone, and linear.
void read_integer_variables(Scanner& scanner, const Line& nonlinear, Header& header) {
  const Line counts = read_line(scanner, 2);
  const auto add_run = [&](Index count, Index last) {
    if (count == 0) return;
    if (count > last || last > header.variables) {
      scanner.fail("the header's integer variables do not fit among its variables");
    }
    header.integer_variables.emplace_back(last - count, last);
  };
  add_run(counts[2], nonlinear[2]);
  add_run(counts[3], nonlinear[0]);
  add_run(counts[4], nonlinear[1]);
  add_run(total({counts[0], counts[1]}), header.variables);
}

}  // namespace

Header read_header(Scanner& scanner) {
  const char encoding = scanner.letter();
  if (encoding != 'g' && encoding != 'b') {
    scanner.fail(encoding == '\0' ? "the file is empty"
                                  : "not an .nl file, which starts with 'g' (text) or 'b' (binary);"
                                    " is it compressed, or saved as UTF-16?");
  }
  Header header;
  read_options(scanner, header);
  const Line sizes = read_line(scanner, 3);
  header.variables = sizes[0];
  header.constraints = sizes[1];
  header.objectives = sizes[2];
  header.logical_constraints = sizes[5];
  read_line(scanner, 2);  // Nonlinear constraints, and complementarity conditions.
  read_line(scanner, 2);  // Network constraints.
  const Line nonlinear = read_line(scanner, 2);
  const Line machine = read_line(scanner, 2);
  header.functions = machine[1];
  read_integer_variables(scanner, nonlinear, header);
  header.jacobian_entries = read_line(scanner, 2)[0];
  read_line(scanner, 2);  // Name lengths.
  header.defined_variables = total(read_line(scanner, 3));

  // Each takes a byte at least, so a damaged header cannot ask for much memory.
  if (total({header.variables, header.constraints, header.defined_variables}) >
      std::int64_t(scanner.bytes_left())) {
    scanner.fail(fmt::format(
        "the file is too short for the {} variables and {} constraints that its header declares; "
        "was it cut off?",
        header.variables, header.constraints));
  }
  if (encoding == 'b') {
    const Index foreign_order = std::endian::native == std::endian::little ? 2 : 1;
    scanner.switch_to_binary(machine[2] == foreign_order);
  }
  return header;
}

}  // namespace qrcuda::nl
