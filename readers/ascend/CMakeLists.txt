qrcuda_library(ascend
  SOURCES simulation.cpp compile/arithmetic.cpp compile/body_walk.cpp compile/declarations.cpp
          compile/evaluator.cpp compile/faults.cpp compile/given_constants.cpp compile/instance.cpp
          compile/instantiator.cpp compile/lookup.cpp compile/merger.cpp compile/model_choice.cpp
          compile/naming.cpp compile/requirements.cpp compile/table_statement.cpp
          equations/call_writer.cpp equations/equations.cpp equations/formula.cpp
          equations/imported_functions.cpp equations/residual_writer.cpp equations/sample_arrays.cpp
          equations/sample_file.cpp equations/table_lookups.cpp parse/builtin_library.cpp
          parse/cures.cpp parse/data_parser.cpp parse/expression_parser.cpp parse/lexer.cpp
          parse/limits.cpp parse/loader.cpp parse/mistakes.cpp parse/source.cpp
          parse/statement_parser.cpp parse/statement_recovery.cpp parse/type_parser.cpp
          parse/types.cpp parse/value.cpp run/assignables.cpp run/interpreter.cpp run/logic.cpp
          run/study.cpp run/whens.cpp units/display_units.cpp units/offset_scales.cpp
          units/units.cpp
  LINK qrcuda_system)
foreach(file atoms basemodel measures system)
  qrcuda_embed(qrcuda_ascend ../../models/library/${file}.a4l)
endforeach()
