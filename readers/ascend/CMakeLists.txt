qrcuda_library(ascend
  SOURCES arithmetic.cpp assignables.cpp body_walk.cpp builtin_library.cpp declarations.cpp
          display_units.cpp equations.cpp evaluator.cpp expression_parser.cpp instance.cpp
          instantiator.cpp interpreter.cpp lexer.cpp limits.cpp loader.cpp logic.cpp lookup.cpp
          merger.cpp naming.cpp offset_scales.cpp requirements.cpp residual_writer.cpp
          simulation.cpp source.cpp statement_parser.cpp type_parser.cpp types.cpp units.cpp
          value.cpp whens.cpp
  LINK qrcuda_system)
foreach(file atoms basemodel measures system)
  qrcuda_embed(qrcuda_ascend ../../models/library/${file}.a4l)
endforeach()
