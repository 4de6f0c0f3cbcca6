#include "readers/ascend/parse/data_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/support/text.hpp"

namespace qrcuda::ascend {
namespace {

class DataParser {
 public:
  DataParser(Tokens& tokens, ExpressionParser& expressions, Library& library)
      : tokens_(tokens), expressions_(expressions), library_(library) {}

  // data = ('TABLE' | 'VALUES') name option* ';' rows 'END' ('TABLE' | 'VALUES')
  Statements parse() && {
    Statement statement{Statement::Kind::Table, tokens_.position()};
    const std::string_view word = tokens_.take().text;
    statement.names.push_back(target());
    options(statement);
    if (word == "TABLE" && dimensions_ > 2)
      throw Error(statement.position, "a TABLE has one or two subscripts; for more, write VALUES");
    std::vector<Row> rows;
    while (!tokens_.at("END")) {
      if (!tokens_.accept(";")) rows.push_back(row(rows.empty() && !data_.is_positional));
    }
    if (!rows.empty()) word == "VALUES" ? add_keyed(rows) : add_rows(rows);
    if (data_.cells.empty() && statement.expressions.empty())
      tokens_.fail_expected("a row of values");
    tokens_.take();
    if (!tokens_.accept_word(word)) tokens_.fail_expected(word);
    statement.table = std::make_shared<const TableData>(std::move(data_));
    return expanded(std::move(statement));
  }

 private:
  struct Item {
    Position position;
    Value value;
    bool is_word = false;  // It has no quotes, so it can only be a label.
    bool is_before_equals = false;
  };
  using Row = std::vector<Item>;

  // The array, and a part for each subscript: a[r,c] is a[r][c].
  Name target() {
    Name name = expressions_.name();
    Name subscripts;
    for (; name.back().id == nullptr; name.pop_back()) {
      auto place = subscripts.begin();
      for (const Expr& item : name.back().subscripts)
        place = subscripts.insert(place, {item.position, nullptr, {item}}) + 1;
    }
    dimensions_ = subscripts.size();
    if (dimensions_ == 0) tokens_.fail_expected("the array's sets, as in cost[rows,columns]");
    name.insert(name.end(), subscripts.begin(), subscripts.end());
    return name;
  }

  // option = 'IS_A' type | 'POSITIONAL' | 'DEFAULT' expression | 'UNITS' braced
  void options(Statement& statement) {
    while (!tokens_.accept(";")) {
      const Position position = tokens_.position(1);
      if (tokens_.accept("IS_A")) {
        statement.type = &library_.require(expressions_.identifier("a type"), position);
      } else if (tokens_.accept_word("POSITIONAL")) {
        data_.is_positional = true;
      } else if (tokens_.accept("DEFAULT")) {
        statement.expressions = {expressions_.expression()};
      } else if (tokens_.accept("UNITS")) {
        unit_ = library_.pool.units.parse(tokens_.expect(Token::Kind::Braced, "units in braces"),
                                          position);
      } else {
        tokens_.fail_expected("';'");
      }
    }
    for (Expr& usual : statement.expressions) usual.value = with_units(usual.value);
  }

  // It ends with its line, or at a semicolon. A heading may begin with an empty cell.
  Row row(bool is_heading) {
    Row items;
    if (is_heading && !tokens_.accept(":")) tokens_.accept(",");
    do {
      items.push_back(item());
      items.back().is_before_equals = tokens_.accept("=");
      if (!tokens_.starts_line() && !tokens_.accept(":")) tokens_.accept(",");
    } while (!tokens_.starts_line() && !tokens_.at(";") && !tokens_.at("END"));
    return items;
  }

  Item item() {
    const Position position = tokens_.position();
    const Token::Kind kind = tokens_.peek().kind;
    if (kind == Token::Kind::Identifier || kind == Token::Kind::Keyword ||
        kind == Token::Kind::Quoted)
      return {position, Value::of_symbol(library_.pool.symbol(tokens_.take().text)),
              kind != Token::Kind::Quoted};
    const bool is_negative = !tokens_.accept("+") && tokens_.accept("-");
    if (tokens_.peek().kind != Token::Kind::Integer && tokens_.peek().kind != Token::Kind::Real)
      tokens_.fail_expected("a number or a label");
    const Value value = expressions_.number().value;
    return {position, is_negative ? negated(value) : value};
  }

  Value with_units(Value value) const {
    if (unit_ == 0 || value.unit != 0 || !value.is_number()) return value;
    return Value::in_units(value.number(), library_.pool.units, unit_);
  }

  static TableData::Label label(const Item& item) {
    if (item.value.is_subscript()) return {item.position, item.value};
    throw Error(item.position, "expected a label; a table that has none is POSITIONAL");
  }

  void add(std::vector<TableData::Label> labels, const Item& item) {
    if (item.is_word || item.is_before_equals) throw Error(item.position, "expected a number");
    data_.cells.push_back({item.position, std::move(labels), with_units(item.value)});
  }

  static void require_length(const Row& row, size_t labels, size_t values) {
    if (row.size() == labels + values) return;
    throw Error(row[std::min(row.size() - 1, labels + values)].position,
                fmt::format("expected {}{} in this row", labels > 0 ? "a label and " : "",
                            counted(values, "value")));
  }

  void add_rows(const std::vector<Row>& rows) {
    if (data_.is_positional) return add_positional(rows);
    if (dimensions_ == 1) return add_pairs(rows);
    if (std::ranges::any_of(rows[0], &Item::is_before_equals)) return add_sparse(rows);
    for (const Row& row : std::span(rows).subspan(1)) {
      require_length(row, 1, rows[0].size());
      for (size_t k = 1; k < row.size(); ++k) add({label(row[0]), label(rows[0][k - 1])}, row[k]);
    }
  }

  // The labels count from 0.
  void add_positional(const std::vector<Row>& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
      if (dimensions_ == 2) require_length(rows[i], 0, rows[0].size());
      for (size_t j = 0; j < rows[i].size(); ++j) {
        const auto ordinal = [&](size_t k) {
          return TableData::Label{rows[i][j].position, Value::of_integer(std::int64_t(k))};
        };
        add(dimensions_ == 2 ? std::vector{ordinal(i), ordinal(j)}
                             : std::vector{ordinal(data_.cells.size())},
            rows[i][j]);
      }
    }
  }

  // A label and a value in each row, or a row of labels above a row of values.
  void add_pairs(const std::vector<Row>& rows) {
    if (rows.size() == 2 && rows[0].size() > 2) {
      require_length(rows[1], 0, rows[0].size());
      for (size_t k = 0; k < rows[0].size(); ++k) add({label(rows[0][k])}, rows[1][k]);
      return;
    }
    for (const Row& row : rows) {
      require_length(row, 1, 1);
      add({label(row[0])}, row[1]);
    }
  }

  // sparse_row = label? (label '=' value)+; without its own label it goes on with the row above.
  void add_sparse(const std::vector<Row>& rows) {
    const Item* own = nullptr;
    for (const Row& row : rows) {
      if (!row[0].is_before_equals) own = row.data();
      for (size_t k = own == row.data() ? 1 : 0; k < row.size(); k += 2) {
        if (own == nullptr || !row[k].is_before_equals || k + 1 == row.size())
          throw Error(row[k].position, "expected a row's label, and then pairs of column=value");
        add({label(*own), label(row[k])}, row[k + 1]);
      }
    }
  }

  // keyed_row = label (',' label)* '=' value
  void add_keyed(const std::vector<Row>& rows) {
    for (const Row& row : rows) {
      if (row.size() != dimensions_ + 1 || !row[dimensions_ - 1].is_before_equals)
        throw Error(row[0].position,
                    fmt::format("expected {}, '=' and a value", counted(dimensions_, "subscript")));
      std::vector<TableData::Label> labels(dimensions_);
      std::transform(row.begin(), row.end() - 1, labels.begin(), label);
      add(std::move(labels), row.back());
    }
  }

  // Each step waits for what it needs, as any declaration does.
  static Statements expanded(Statement statement) {
    Statements steps;
    if (!statement.table->is_positional && statement.expressions.empty())
      steps.emplace_back(statement).kind = Statement::Kind::TableSets;
    if (statement.type != nullptr)
      steps.push_back({.kind = Statement::Kind::IsA,
                       .position = statement.position,
                       .names = statement.names,
                       .type = statement.type});
    steps.push_back(std::move(statement));
    for (Statement& step : steps) step.kinds_within = Statement::bit(step.kind);
    return steps;
  }

  Tokens& tokens_;
  ExpressionParser& expressions_;
  Library& library_;
  size_t dimensions_ = 0;
  UnitNumber unit_ = 0;
  TableData data_;
};

}  // namespace

bool at_data_statement(const Tokens& tokens) {
  return (tokens.at_word("TABLE") || tokens.at_word("VALUES")) &&
         tokens.peek(1).kind == Token::Kind::Identifier;
}

Statements parse_data_statement(Tokens& tokens, ExpressionParser& expressions, Library& library) {
  return DataParser(tokens, expressions, library).parse();
}

}  // namespace qrcuda::ascend
