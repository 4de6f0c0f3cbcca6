#include "readers/ascend/parse/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <sstream>

#include "readers/ascend/parse/builtin_library.hpp"
#include "readers/ascend/parse/type_parser.hpp"

namespace qrcuda::ascend {
namespace {
namespace fs = std::filesystem;

class Loader {
 public:
  explicit Loader(Library& library) : library_(library) {}

  const SourceFile& read(const fs::path& file) {
    std::string text = library_.read(file);
    files_.insert(fs::weakly_canonical(file));
    return parse(library_.add_source(file.string(), std::move(text)));
  }

  bool read_builtin(const std::string& name) {
    const std::optional<std::string_view> text = builtin_file(name);
    if (text) parse(library_.add_source("<built-in>/" + name, std::string(*text)));
    return text.has_value();
  }

 private:
  const SourceFile& parse(const SourceFile& source) {
    Tokens tokens(source);
    while (!tokens.at_end()) {
      const Position position = tokens.position();
      if (tokens.accept("REQUIRE")) {
        require(std::string(quoted(tokens)), position);
        continue;
      }
      try {
        definition(tokens);
      } catch (const Error& error) {
        // A fault that takes the rest of the file with it, such as an open comment, is no detail.
        if (!skip_to_next_definition(tokens, position) && !tokens.ends_with(";")) throw;
        library_.warn(error.position(), error.reason());
        if (!library_.stray_fault && depth_ == 0) library_.stray_fault = error;
        ++faults_;
      }
      if (faults_ > most_faults) {
        throw Error(position, fmt::format("over {} definitions have errors; see first {}",
                                          most_faults, library_.warnings.front()));
      }
    }
    return source;
  }

  static std::string_view quoted(Tokens& tokens) {
    const bool is_braced = tokens.peek().kind == Token::Kind::Braced;
    const std::string_view text = tokens.expect(is_braced ? Token::Kind::Braced : Token::Kind::Text,
                                                "a name in double quotes");
    tokens.expect(";");
    return text;
  }

  // What has been provided goes by its name alone, without folders.
  void require(const std::string& name, Position position) {
    if (provided_.contains(fs::path(name).filename().string())) return;
    const Deeper level(depth_, most_nesting, "files require each other", position);
    if (const std::optional<fs::path> file = find_file(library_, name, position.file->name)) {
      try {
        if (!files_.contains(fs::weakly_canonical(*file))) read(*file);
      } catch (const Error& error) {
        throw error.reworded(
            fmt::format("{} (required at {})", error.reason(), to_string(position.resolved())));
      }
    } else if (!read_builtin(name) &&
               std::ranges::count(files_, fs::path(name), &fs::path::filename) == 0) {
      throw Error(
          position,
          fmt::format(
              "cannot find {} beside this file, in the working folder, in "
              "ASCENDLIBRARY or in the built-in library{}",
              name,
              name == "ivpsystem.a4l" ? "; it is for integration, which qrcuda does not do" : ""));
    }
  }

  void definition(Tokens& tokens) {
    const Position position = tokens.position();
    if (tokens.accept("PROVIDE")) {
      provided_.insert(fs::path(quoted(tokens)).filename().string());
    } else if (tokens.accept("IMPORT")) {
      if (tokens.accept(Token::Kind::Identifier)) tokens.expect("FROM");
      library_.warn(position, fmt::format("IMPORT \"{}\" is ignored: a model file loads no code",
                                          quoted(tokens)));
    } else if (tokens.accept("UNITS")) {
      units(tokens);
    } else if (tokens.at("NOTES", tokens.at("ADD") ? 1 : 0)) {
      StatementParser(tokens, library_, nullptr).skip_notes();
    } else if (tokens.at("ADD") || tokens.at("REPLACE")) {
      more_methods(tokens);
    } else {
      type(tokens);
    }
  }

  // units = 'UNITS' (name '=' braced ';')* 'END' 'UNITS' ';'
  void units(Tokens& tokens) {
    while (!tokens.accept("END")) {
      const Position position = tokens.position();
      const std::string name(tokens.expect(Token::Kind::Identifier, "a unit's name"));
      tokens.expect("=");
      const std::string_view text = tokens.expect(Token::Kind::Braced, "units in braces");
      tokens.expect(";");
      if (!library_.pool.units.define(name, library_.pool.units.parse(text, position))) {
        library_.warn(position,
                      fmt::format("the unit {} exists already, and keeps its value", name));
      }
    }
    for (const std::string_view word : {"UNITS", ";"}) tokens.expect(word);
  }

  // ('ADD' | 'REPLACE') 'METHODS' 'IN' (type | 'DEFINITION' 'MODEL') ';' methods 'END' 'METHODS'
  // ';'
  void more_methods(Tokens& tokens) {
    const bool replaces = tokens.take().text == "REPLACE";
    for (const std::string_view word : {"METHODS", "IN"}) tokens.expect(word);
    const Position position = tokens.position();
    Type* owner = nullptr;
    if (tokens.accept("DEFINITION")) {
      tokens.expect("MODEL");
    } else {
      const Symbol name = library_.pool.symbol(tokens.expect(Token::Kind::Identifier, "a type"));
      owner = library_.find(library_.require(name, position).name);
    }
    tokens.expect(";");
    Methods& methods = owner == nullptr ? library_.global_methods : owner->methods;
    Mistakes mistakes;
    Methods added = parse_methods(tokens, library_, nullptr, mistakes);
    mistakes.throw_if_any();
    for (auto& [name, body] : added) {
      if ((owner == nullptr ? methods.contains(name) : owner->method(name) != nullptr) ==
          replaces) {
        methods[name] = std::move(body);
      } else {
        library_.warn(
            position,
            fmt::format(replaces ? fmt::runtime("there is no method {} to replace")
                                 : fmt::runtime("the method {} exists already, so it is not added"),
                        *name));
      }
    }
    for (const std::string_view word : {"END", "METHODS", ";"}) tokens.expect(word);
  }

  void type(Tokens& tokens) {
    Type type{.is_universal = tokens.accept("UNIVERSAL")};
    if (tokens.accept("ATOM")) {
      type.kind = Type::Kind::Atom;
    } else if (tokens.accept("CONSTANT")) {
      type.kind = Type::Kind::Constant;
    } else if (tokens.accept("DEFINITION")) {
      type.kind = Type::Kind::Relation;
    } else if (!tokens.accept("MODEL")) {
      tokens.fail_expected("MODEL, ATOM, REQUIRE or the like");
    }
    type.position = tokens.position();
    type.name = library_.pool.symbol(tokens.expect(Token::Kind::Identifier, "the type's name"));
    try {
      parse_type(tokens, library_, type);
    } catch (const Error& error) {
      type.fault = error;
      ++faults_;
      library_.warn(error.position(),
                    fmt::format("{} cannot be used: {}", *type.name, error.reason()));
      skip_to_next_definition(tokens, type.position);
    }
    library_.add(std::move(type));
  }

  // Returns whether there is one.
  static bool skip_to_next_definition(Tokens& tokens, Position start) {
    if (tokens.position().offset == start.offset) tokens.take();
    for (; !tokens.at_end(); tokens.take()) {
      for (const std::string_view word :
           {"ATOM", "CONSTANT", "UNIVERSAL", "REQUIRE", "ADD", "REPLACE", "IMPORT"}) {
        if (tokens.at(word)) return true;
      }
      if ((tokens.at("MODEL") || tokens.at("UNITS")) && !tokens.at(";", 1)) return true;
    }
    return false;
  }

  Library& library_;
  std::set<std::string> provided_;
  std::set<fs::path> files_;
  int depth_ = 0, faults_ = 0;
};

}  // namespace

std::optional<fs::path> find_file(const Library& library, const std::string& name,
                                  const fs::path& beside) {
  std::vector<fs::path> folders{beside.parent_path(), ""};
  const char* setting = std::getenv("ASCENDLIBRARY");
  std::istringstream list(setting == nullptr ? "" : setting);
  for (std::string folder; std::getline(list, folder, ':');) folders.emplace_back(folder);
  for (const fs::path& folder : folders) {
    const fs::path file = (folder / name).lexically_normal();
    std::error_code absent;
    if (library.contents.contains(file) || fs::is_regular_file(folder / name, absent)) return file;
  }
  return std::nullopt;
}

const SourceFile& load(Library& library, const fs::path& file) {
  return Loader(library).read(file);
}

void load_builtin(Library& library, const std::string& name) { Loader(library).read_builtin(name); }

}  // namespace qrcuda::ascend
