libmagi_a_SOURCES += \
  src/lang/builtins.c src/lang/builtins.h \
  src/lang/catalog.c src/lang/catalog.h \
  src/lang/diagnostics.c src/lang/diagnostics.h \
  src/lang/fields.c src/lang/fields.h \
  src/lang/infer.c src/lang/infer.h \
  src/lang/lexer.c src/lang/lexer.h \
  src/lang/names.c src/lang/names.h \
  src/lang/operands.c \
  src/lang/pack_files.c src/lang/pack_files.h \
  src/lang/parse_decl.c \
  src/lang/parse_expr.c \
  src/lang/parse_literal.c \
  src/lang/parse_stmt.c \
  src/lang/parse_tables.c \
  src/lang/parse_type.c \
  src/lang/parser.c src/lang/parser.h \
  src/lang/probes.c src/lang/probes.h \
  src/lang/program.c src/lang/program.h \
  src/lang/resolve_expr.c \
  src/lang/resolve_methods.c \
  src/lang/resolve_stmt.c \
  src/lang/resolve_type.c \
  src/lang/resolver.c src/lang/resolver.h \
  src/lang/rule.c src/lang/rule.h \
  src/lang/schema_file.c src/lang/schema_file.h \
  src/lang/source.h \
  src/lang/syntax.c src/lang/syntax.h \
  src/lang/type.c src/lang/type.h \
  src/lang/value.h
