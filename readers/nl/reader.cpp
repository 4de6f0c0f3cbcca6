#include "readers/nl/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "readers/nl/expression_reader.hpp"
#include "readers/nl/scanner.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "system/builder.hpp"

namespace qrcuda::nl {
namespace {

struct Range {
  double lower = -infinity;
  double upper = infinity;
};

struct Term {
  Index variable;
  double coefficient;
};

// Runs of items that the file gives per constraint, in any order.
template <class T>
struct Runs {
  explicit Runs(Index constraints) : extent(constraints) {}
  bool has(Index constraint) const { return extent[constraint].first != absent; }
  void close(Index constraint, size_t first) { extent[constraint] = {first, items.size()}; }
  std::span<const T> of(Index constraint) const {
    const Extent& run = extent[constraint];
    return has(constraint) ? std::span(items).subspan(run.first, run.last - run.first)
                           : std::span<const T>{};
  }

  static constexpr size_t absent = SIZE_MAX;
  struct Extent {
    size_t first = absent, last = 0;
  };
  std::vector<T> items;
  std::vector<Extent> extent;
};

// A row is its C segment, plus its J segment, less its right-hand side. Those come in any order,
// so equations are put together at the end.
class Reader {
 public:
  Reader(Scanner& scanner, Model& model)
      : scanner_(scanner),
        model_(model),
        header_(model.header),
        builder_(header_.variables),
        imports_(scanner, builder_),
        expressions_(scanner, header_, imports_),
        nodes_(header_.constraints),
        terms_(header_.constraints),
        first_constant_(header_.constraints) {
    model_.state = State(header_.variables, header_.constraints);
    // Generous guesses, which spare the copies of growth; unused pages cost nothing.
    nodes_.items.reserve(scanner.bytes_left() / 6);
    constants_.reserve(scanner.bytes_left() / 16);
  }

  void read() {
    while (const char letter = scanner_.letter()) read_segment(letter);
    check_complete();
    for (Index constraint = 0; constraint < header_.constraints; ++constraint) add_row(constraint);
    model_.system = std::move(builder_).finish();
    // The solver does this for its unknowns, but the .sol file has the other variables too.
    State& state = model_.state;
    for (Index v = 0; v < header_.variables; ++v) {
      state.value[v] = std::min(std::max(state.value[v], state.lower[v]), state.upper[v]);
    }
  }

 private:
  void read_segment(char letter) {
    switch (letter) {
      case 'C': return read_nonlinear_part();
      case 'J': return read_linear_part();
      case 'V': return read_defined_variable();
      case 'O': return read_objective();
      case 'G': return read_objective_gradient();
      case 'S': return read_suffix();
      case 'F': return imports_.read_declaration();
      case 'r': return read_ranges();
      case 'b': return read_bounds();
      case 'x': return read_start();
      case 'd': return skip_duals();
      case 'k': return skip_column_counts();
      default: scanner_.fail(fmt::format("expected a segment, found {:?}", letter));
    }
  }

  void read_nonlinear_part() {
    const Index constraint = scanner_.index(header_.constraints, "constraint");
    if (nodes_.has(constraint)) scanner_.fail("this constraint has two C segments");
    scanner_.end_line();
    expression_.clear();
    expressions_.read(expression_);
    const size_t first = nodes_.items.size();
    nodes_.items.insert(nodes_.items.end(), expression_.nodes().begin(), expression_.nodes().end());
    nodes_.close(constraint, first);
    first_constant_[constraint] = constants_.size();
    constants_.insert(constants_.end(), expression_.constants().begin(),
                      expression_.constants().end());
  }

  void read_linear_part() {
    const Index constraint = scanner_.index(header_.constraints, "constraint");
    if (terms_.has(constraint)) scanner_.fail("this constraint has two J segments");
    const Index count = scanner_.count("terms");
    scanner_.end_line();
    const size_t first = terms_.items.size();
    read_terms(count, terms_.items);
    terms_.close(constraint, first);
    jacobian_entries_ += count;
  }

  // A zero coefficient only says that the variable is in the nonlinear part.
  void read_terms(Index count, std::vector<Term>& terms) {
    for (Index k = 0; k < count; ++k) {
      const Term term{expressions_.read_variable(), scanner_.real()};
      scanner_.end_line();
      if (term.coefficient != 0) terms.push_back(term);
    }
  }

  void read_defined_variable() {
    const Index number = expressions_.read_new_defined_variable();
    const Index count = scanner_.count("terms");
    scanner_.integer();  // Where it is used.
    scanner_.end_line();
    std::vector<Term> terms;
    read_terms(count, terms);
    expression_.clear();
    expressions_.read(expression_);
    add_terms(terms);
    expressions_.define(number, builder_.define(expression_));
  }

  void read_objective() {
    scanner_.index(header_.objectives, "objective");
    scanner_.integer();  // Its sense.
    scanner_.end_line();
    expression_.clear();
    expressions_.read(expression_);
    for (const Node node : expression_.nodes()) {
      if (node.op == Op::Variable) model_.objective_variables.push_back(node.argument);
    }
  }

  void read_objective_gradient() {
    scanner_.index(header_.objectives, "objective");
    const Index count = scanner_.count("terms");
    scanner_.end_line();
    std::vector<Term> terms;
    read_terms(count, terms);
    for (const Term& term : terms) model_.objective_variables.push_back(term.variable);
  }

  void read_suffix() {
    const Index kind = scanner_.integer();
    const Index count = scanner_.count("values");
    const std::string name(scanner_.name());
    const bool scales = name == "scaling_factor";
    scanner_.end_line();
    if ((name == "sosno" || name == "sos") && count > 0) {
      throw Unsupported{
          fmt::format("The model has special ordered sets (the suffix {}); qrcuda solves equations "
                      "in continuous variables.",
                      name)};
    }
    const Index target = kind & 3;
    const bool is_real = (kind & 4) != 0;
    std::vector<double>& nominal =
        target == 0 ? model_.state.nominal : model_.state.equation_nominal;
    for (Index k = 0; k < count; ++k) {
      const Index index = target > 1 ? scanner_.integer()
                                     : scanner_.index(static_cast<Index>(nominal.size()),
                                                      target == 0 ? "variable" : "constraint");
      const double factor = is_real ? scanner_.real() : scanner_.integer();
      scanner_.end_line();
      if (scales && target <= 1 && std::isnormal(factor)) nominal[index] = 1 / std::fabs(factor);
    }
  }

  Range read_range() {
    Range range;
    switch (scanner_.letter()) {
      case '0': range = {scanner_.real(), scanner_.real()}; break;
      case '1': range.upper = scanner_.real(); break;
      case '2': range.lower = scanner_.real(); break;
      case '3': break;
      case '4': range.lower = range.upper = scanner_.real(); break;
      case '\0': scanner_.fail("the file ends inside a list of bounds; was it cut off?");
      default: scanner_.fail("expected a kind of bound, from 0 to 4");
    }
    scanner_.end_line();
    return range;
  }

  void read_ranges() {
    scanner_.end_line();
    ranges_.resize(header_.constraints);
    for (Range& range : ranges_) range = read_range();
  }

  void read_bounds() {
    scanner_.end_line();
    State& state = model_.state;
    for (Index variable = 0; variable < header_.variables; ++variable) {
      const Range range = read_range();
      state.lower[variable] = range.lower;
      state.upper[variable] = range.upper;
      state.fixed[variable] = range.lower == range.upper ? 1 : 0;
      if (state.fixed[variable] != 0) state.value[variable] = range.lower;
    }
    has_bounds_ = true;
  }

  void read_start() {
    const Index count = scanner_.count("start values");
    scanner_.end_line();
    for (Index k = 0; k < count; ++k) {
      const Index variable = scanner_.index(header_.variables, "variable");
      const double value = scanner_.real();
      if (std::isinf(value)) scanner_.fail("this start value is infinite");
      scanner_.end_line();
      if (model_.state.fixed[variable] == 0) model_.state.value[variable] = value;
    }
  }

  void skip_duals() {
    const Index count = scanner_.count("dual values");
    scanner_.end_line();
    for (Index k = 0; k < count; ++k) {
      scanner_.index(header_.constraints, "constraint");
      scanner_.real();
      scanner_.end_line();
    }
  }

  void skip_column_counts() {
    const Index count = scanner_.count("column counts");
    scanner_.end_line();
    for (Index k = 0; k < count; ++k) {
      scanner_.integer();
      scanner_.end_line();
    }
  }

  // A file cut between two segments would otherwise read as a different model.
  void check_complete() const {
    const auto require = [&](bool present, std::string_view what) {
      if (!present) scanner_.fail(fmt::format("the file lacks {}; was it cut off?", what));
    };
    for (Index constraint = 0; constraint < header_.constraints; ++constraint) {
      if (!nodes_.has(constraint)) require(false, fmt::format("segment C{}", constraint));
    }
    require(std::ssize(ranges_) == header_.constraints, "the right-hand sides (segment r)");
    require(has_bounds_ || header_.variables == 0, "the bounds (segment b)");
    require(jacobian_entries_ >= header_.jacobian_entries, "some linear parts (segments J)");
  }

  void add_terms(std::span<const Term> terms) {
    if (terms.empty()) return;
    const bool is_zero = expression_.nodes().size() == 1 && expression_.constants().size() == 1 &&
                         expression_.constants()[0] == 0;
    if (is_zero) expression_.clear();
    for (const Term& term : terms) {
      expression_.constant(term.coefficient);
      expression_.variable(term.variable);
      expression_.apply(Op::Mul);
    }
    expression_.sum(static_cast<Index>(terms.size()) + (is_zero ? 0 : 1));
  }

  void add_row(Index constraint) {
    expression_.assign(nodes_.of(constraint), constants_.data() + first_constant_[constraint]);
    add_terms(terms_.of(constraint));
    const Range& range = ranges_[constraint];
    if (range.lower == range.upper) {
      expression_.constant(range.lower);
      expression_.apply(Op::Sub);
    } else {
      builder_.make_inequality(constraint, range.lower, range.upper);
    }
    builder_.add_equation(expression_);
  }

  Scanner& scanner_;
  Model& model_;
  const Header& header_;
  SystemBuilder builder_;
  Imports imports_;
  ExpressionReader expressions_;
  Expression expression_;
  Runs<Node> nodes_;
  Runs<Term> terms_;
  std::vector<size_t> first_constant_;
  std::vector<double> constants_;
  std::vector<Range> ranges_;
  bool has_bounds_ = false;
  std::int64_t jacobian_entries_ = 0;
};

void refuse_discrete(const Header& header) {
  const auto refuse = [](Index count, std::string_view noun) {
    if (count == 0) return;
    throw Unsupported{
        fmt::format("The model has {}; qrcuda solves equations in continuous variables.",
                    counted(count, noun))};
  };
  refuse(header.integer_variables, "integer variable");
  refuse(header.logical_constraints, "logical constraint");
  refuse(header.complementarities, "complementarity condition");
}

}  // namespace

Model read(const std::filesystem::path& path) { return parse(path.string(), read_file(path)); }

Model parse(const std::string& file, std::string_view content) {
  Scanner scanner(file, without_byte_order_mark(content));
  Model model{.header = read_header(scanner)};
  try {
    refuse_discrete(model.header);
    Reader(scanner, model).read();
  } catch (const Unsupported& unsupported) {
    return {.header = model.header, .unsupported = unsupported.reason};
  }
  return model;
}

}  // namespace qrcuda::nl
