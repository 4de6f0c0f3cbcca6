#include "readers/nl/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <optional>

#include "core/support/file.hpp"
#include "core/support/parallel.hpp"
#include "core/support/text.hpp"
#include "readers/nl/constraints.hpp"
#include "readers/nl/expression_reader.hpp"
#include "readers/nl/scanner.hpp"

namespace qrcuda::nl {
namespace {

// What the readers of a file's pieces fill in together.
struct Contents {
  Contents(Model& of, std::span<const size_t> piece_bytes)
      : model(of),
        builder(of.header.variables),
        constraints(of.header.constraints, piece_bytes),
        is_in_pieces(piece_bytes.size() > 1) {
    model.state = State(model.header.variables, model.header.constraints);
    model.objective_variables.clear();
  }

  Model& model;
  SystemBuilder builder;
  Constraints constraints;
  bool is_in_pieces;
  std::vector<Range> ranges;
  Expression objective;  // The first one, less its linear part.
  std::vector<Term> objective_terms;
  bool has_bounds = false;
  std::atomic<std::int64_t> jacobian_entries = 0;
  std::mutex mutex;  // For all segments but C and J.
};

// Reads one piece of a file, which is whole segments.
class SegmentReader {
 public:
  SegmentReader(Scanner& scanner, size_t piece, Contents& contents)
      : scanner_(scanner),
        piece_(piece),
        contents_(contents),
        model_(contents.model),
        header_(model_.header),
        imports_(scanner, contents.builder, model_.functions),
        expressions_(scanner, header_, imports_,
                     contents.is_in_pieces ? nullptr : &contents.builder) {}

  void read() {
    while (const char letter = scanner_.letter()) read_segment(letter);
    contents_.jacobian_entries += jacobian_entries_;
  }

 private:
  void read_segment(char letter) {
    if (letter == 'C') return read_nonlinear_part();
    if (letter == 'J') return read_linear_part();
    const std::scoped_lock lock(contents_.mutex);
    switch (letter) {
      case 'V': return read_defined_variable();
      case 'O': return read_objective();
      case 'G': return read_objective_gradient();
      case 'S': return read_suffix();
      case 'F': return imports_.read_declaration();
      case 'r': return read_ranges();
      case 'b': return read_bounds();
      case 'x': return read_start();
      case 'd': return skip_duals();
      case 'K':
      case 'k': return skip_column_counts();
      default: scanner_.fail(fmt::format("expected a segment, found {:?}", letter));
    }
  }

  void read_nonlinear_part() {
    const Index constraint = scanner_.index(header_.constraints, "constraint");
    const size_t place = scanner_.offset();
    scanner_.end_line();
    expression_.clear();
    expressions_.read(expression_);
    if (!contents_.constraints.add_nonlinear_part(piece_, constraint, expression_))
      throw InputError(scanner_.position(place), "this constraint has two C segments");
  }

  void read_linear_part() {
    const Index constraint = scanner_.index(header_.constraints, "constraint");
    const size_t place = scanner_.offset();
    const Index count = scanner_.count("terms");
    scanner_.end_line();
    read_terms(count);
    if (!contents_.constraints.add_linear_part(piece_, constraint, terms_))
      throw InputError(scanner_.position(place), "this constraint has two J segments");
    jacobian_entries_ += count;
  }

  // A zero coefficient only says that the variable is in the nonlinear part.
  void read_terms(Index count) {
    terms_.clear();
    for (Index k = 0; k < count; ++k) {
      const Term term{expressions_.read_variable(), scanner_.real()};
      scanner_.end_line();
      if (term.coefficient != 0) terms_.push_back(term);
    }
  }

  void read_defined_variable() {
    const Index number = expressions_.read_new_defined_variable();
    const Index count = scanner_.count("terms");
    scanner_.integer();  // Where it is used.
    scanner_.end_line();
    read_terms(count);
    expression_.clear();
    expressions_.read(expression_);
    add_terms(terms_, expression_);
    expressions_.define(number, contents_.builder.define(expression_));
  }

  void read_objective() {
    const bool is_first = scanner_.index(header_.objectives, "objective") == 0;
    const bool is_maximized = scanner_.integer() != 0;
    scanner_.end_line();
    expression_.clear();
    expressions_.read(expression_);
    for (const Node node : expression_.nodes()) {
      if (node.op == Op::Variable) model_.objective_variables.push_back(node.argument);
    }
    if (!is_first) return;
    contents_.objective = expression_;
    model_.is_maximized = is_maximized;
  }

  void read_objective_gradient() {
    const bool is_first = scanner_.index(header_.objectives, "objective") == 0;
    const Index count = scanner_.count("terms");
    scanner_.end_line();
    read_terms(count);
    for (const Term& term : terms_) model_.objective_variables.push_back(term.variable);
    if (is_first) contents_.objective_terms = terms_;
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

  Range read_range(bool may_complement) {
    Range range;
    switch (scanner_.letter()) {
      case '0': range = {scanner_.real(), scanner_.real()}; break;
      case '1': range.upper = scanner_.real(); break;
      case '2': range.lower = scanner_.real(); break;
      case '3': break;
      case '4': range.lower = range.upper = scanner_.real(); break;
      case '\0': scanner_.fail("the file ends inside a list of bounds; was it cut off?");
      case '5':
        if (!may_complement) scanner_.fail("only a constraint can complement a variable");
        scanner_.integer();  // Which bounds the variable has; segment b tells that too.
        range.complement = std::max(scanner_.integer(), 0) - 1;
        if (range.complement < 0 || range.complement >= header_.variables)
          scanner_.fail("there is no such variable to complement");
        break;
      default: scanner_.fail("expected a kind of bound, from 0 to 5");
    }
    scanner_.end_line();
    return range;
  }

  void read_ranges() {
    scanner_.end_line();
    contents_.ranges.resize(header_.constraints);
    for (Range& range : contents_.ranges) range = read_range(true);
  }

  void read_bounds() {
    scanner_.end_line();
    State& state = model_.state;
    for (Index variable = 0; variable < header_.variables; ++variable) {
      const Range range = read_range(false);
      state.lower[variable] = range.lower;
      state.upper[variable] = range.upper;
      state.fixed[variable] = range.lower == range.upper ? 1 : 0;
    }
    contents_.has_bounds = true;
  }

  void read_start() {
    const Index count = scanner_.count("start values");
    scanner_.end_line();
    for (Index k = 0; k < count; ++k) {
      const Index variable = scanner_.index(header_.variables, "variable");
      const double value = scanner_.real();
      if (std::isinf(value)) scanner_.fail("this start value is infinite");
      scanner_.end_line();
      model_.state.value[variable] = value;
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

  Scanner& scanner_;
  size_t piece_;
  Contents& contents_;
  Model& model_;
  const Header& header_;
  Imports imports_;
  ExpressionReader expressions_;
  Expression expression_;
  std::vector<Term> terms_;
  std::int64_t jacobian_entries_ = 0;
};

// A file cut between two segments would otherwise read as a different model.
void check_complete(const Contents& contents, const Scanner& at_end) {
  const Header& header = contents.model.header;
  const auto require = [&](bool present, std::string_view what) {
    if (!present) at_end.fail(fmt::format("the file lacks {}; was it cut off?", what));
  };
  const Index missing = contents.constraints.first_missing();
  require(missing < 0, fmt::format("segment C{}", missing));
  require(std::ssize(contents.ranges) == header.constraints, "the right-hand sides (segment r)");
  require(contents.has_bounds || header.variables == 0, "the bounds (segment b)");
  require(contents.jacobian_entries >= header.jacobian_entries, "some linear parts (segments J)");
}

std::unique_ptr<Contents> read_pieces(std::vector<Scanner> pieces, int threads, Model& model) {
  std::vector<size_t> bytes(pieces.size());
  std::ranges::transform(pieces, bytes.begin(), &Scanner::bytes_left);
  auto contents = std::make_unique<Contents>(model, bytes);
  parallel_for(pieces.size(), threads, [&](size_t piece) {
    Scanner own = pieces[piece];  // Or threads would share its line of the cache.
    SegmentReader(own, piece, *contents).read();
    pieces[piece] = own;
  });
  check_complete(*contents, pieces.back());
  return contents;
}

std::unique_ptr<Contents> read_segments(const Scanner& scanner, int threads, Model& model) {
  // Defined variables and calls are numbered as they come.
  const bool can_split = model.header.defined_variables == 0 && model.header.functions == 0;
  if (threads > 1 && can_split) {
    // Of several faults, the one to report is the first, which reading in order then finds.
    try {
      return read_pieces(scanner.split(2 * threads), threads, model);
    } catch (const InputError&) {
    } catch (const Unsupported&) {
    }
  }
  return read_pieces({scanner}, threads, model);
}

// A variable with equal bounds leaves its condition nothing to say.
void give_bounds_to_conditions(Contents& contents) {
  State& state = contents.model.state;
  for (size_t row = 0; row < contents.ranges.size(); ++row) {
    Range& range = contents.ranges[row];
    if (range.complement < 0) continue;
    range.lower = state.lower[range.complement];
    range.upper = state.upper[range.complement];
    if (range.lower == range.upper) state.included[row] = 0;
  }
}

void define_objective(Contents& contents) {
  if (contents.model.objective_variables.empty() || contents.objective.nodes().empty()) return;
  add_terms(contents.objective_terms, contents.objective);
  contents.model.objective = contents.builder.define(contents.objective);
}

void build_system(Contents& contents, int threads) {
  give_bounds_to_conditions(contents);
  define_objective(contents);
  contents.constraints.add_to(contents.builder, contents.ranges, threads);
  contents.model.system = std::move(contents.builder).finish(threads);
  // The solver does this for its unknowns, but the .sol file has the other variables too.
  State& state = contents.model.state;
  for (Index v = 0; v < contents.model.header.variables; ++v) {
    state.value[v] = std::min(std::max(state.value[v], state.lower[v]), state.upper[v]);
  }
}

void refuse_discrete(Index count, std::string_view noun) {
  if (count == 0) return;
  throw Unsupported{fmt::format(
      "The model has {}; qrcuda solves equations in continuous variables.", counted(count, noun))};
}

// One that its bounds hold at a whole number is a constant like any other.
Index count_free_integers(const Model& model) {
  Index count = 0;
  for (const auto& [first, last] : model.header.integer_variables) {
    for (Index v = first; v < last; ++v) {
      const double value = model.state.lower[v];
      if (model.state.fixed[v] == 0 || value != std::floor(value)) ++count;
    }
  }
  return count;
}

// `release` may free the content, whose memory the system can then use.
Model parse(const std::string& file, std::string_view content, int threads,
            const FunctionFinder& functions, FunctionRef<void()> release) {
  Scanner scanner(file, without_byte_order_mark(content));
  Model model{.header = read_header(scanner), .functions = functions};
  try {
    refuse_discrete(model.header.logical_constraints, "logical constraint");
    const std::unique_ptr<Contents> contents = read_segments(scanner, threads, model);
    release();
    build_system(*contents, threads);
    refuse_discrete(count_free_integers(model), "integer variable");
  } catch (const Unsupported& unsupported) {
    return {.header = model.header, .unsupported = unsupported.reason};
  }
  return model;
}

}  // namespace

Model read(const std::filesystem::path& path, const FunctionFinder& functions) {
  std::optional<FileContent> content(std::in_place, path);
  return parse(path.string(), content->view(), threads_for(content->view().size() / 4), functions,
               [&] { content.reset(); });
}

Model parse(const std::string& file, std::string_view content, int threads) {
  return parse(file, content, threads, {}, [] {});
}

}  // namespace qrcuda::nl
