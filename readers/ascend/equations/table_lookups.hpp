#pragma once

#include <map>

#include "core/system/builder.hpp"
#include "readers/ascend/equations/samples.hpp"

namespace qrcuda::ascend {

// Finds the tables that calls of linear_table and cubic_table name, and gives them to a system.
class TableLookups {
 public:
  struct Input {
    Samples::Axis axis;
    double lower, upper;  // In the axis's units.
    Symbol description;   // "the flow for the table pump.csv (0 to 40 m^3/h)"
  };
  struct Found {
    Index number;
    std::string name;
    Dimension dimension;
    std::vector<Input> inputs;  // They are the call's last arguments.
  };

  TableLookups(Evaluator& evaluator, SystemBuilder& builder)
      : evaluator_(evaluator), builder_(builder) {}

  // Throws InputError.
  Found find(const Expr& call);

 private:
  Found find_in_file(const Expr& call, Symbol file);
  Found add(Samples samples, const Expr& call);

  Evaluator& evaluator_;
  SystemBuilder& builder_;
  // By the file that asks, the file and column asked for, the function and its count of arguments.
  std::map<std::tuple<const SourceFile*, Symbol, Symbol, Operator, size_t>, Found> in_files_;
};

}  // namespace qrcuda::ascend
