#include "hosts/session/stored/case_file.hpp"

#include <fmt/format.h>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "hosts/session/stored/stored_json.hpp"

namespace qrcuda {
namespace {

constexpr const char* case_format = "qrcuda case";
constexpr int case_version = 1;

constexpr std::array variable_numbers{std::pair{"value", &SavedCase::Variable::value},
                                      std::pair{"lower", &SavedCase::Variable::lower},
                                      std::pair{"upper", &SavedCase::Variable::upper},
                                      std::pair{"nominal", &SavedCase::Variable::nominal}};

// One object of the file. Its faults are InputErrors without a place.
class Record {
 public:
  Record(const nlohmann::json& json, std::string title,
         std::initializer_list<std::string_view> keys)
      : json_(json), title_(std::move(title)) {
    if (!json.is_object()) throw InputError(title_ + " must be an object");
    if (json.contains("name") && json["name"].is_string()) title_ = json["name"];
    // A misspelt key would lose its value in silence.
    for (const auto& member : json.items()) {
      if (std::ranges::count(keys, member.key()) == 0)
        throw InputError(fmt::format("{} has the unknown key {:?}", title_, member.key()));
    }
  }

  template <class T>
  std::optional<T> find(const char* key, std::string_view kind) const {
    try {
      return json_.contains(key) ? std::optional(json_[key].get<T>()) : std::nullopt;
    } catch (const nlohmann::json::exception&) {
      fail(key, kind);
    }
  }

  template <class T>
  T get(const char* key, std::string_view kind) const {
    if (const std::optional<T> found = find<T>(key, kind)) return *found;
    fail(key, kind);
  }

  // JSON has no numbers for infinities and NaN, so those are texts.
  std::optional<double> number(const char* key) const {
    if (!json_.contains(key)) return std::nullopt;
    const nlohmann::json& given = json_[key];
    if (given.is_number()) return given.get<double>();
    if (given == "inf" || given == "-inf" || (given == "nan" && key == std::string_view("value")))
      return parse_number(given.get<std::string>());
    fail(key, "a number");
  }

  const nlohmann::json& list(const char* key) const {
    static const nlohmann::json none = nlohmann::json::array();
    if (json_.contains(key) && !json_[key].is_array()) fail(key, "a list");
    return json_.contains(key) ? json_[key] : none;
  }

  [[noreturn]] void fail(const char* key, std::string_view kind) const {
    throw InputError(fmt::format("\"{}\" of {} must be {}", key, title_, kind));
  }

 private:
  const nlohmann::json& json_;
  std::string title_;
};

SavedCase::Variable read_variable(const nlohmann::json& json) {
  const Record record(
      json, "a variable",
      {"name", "value", "fixed", "lower", "upper", "nominal", "dimension", "shown_in"});
  SavedCase::Variable variable{.name = record.get<std::string>("name", "a text"),
                               .fixed = record.find<bool>("fixed", "true or false"),
                               .dimension = record.find<std::string>("dimension", "a text"),
                               .shown_in = record.find<std::string>("shown_in", "a text")};
  for (const auto& [key, field] : variable_numbers) variable.*field = record.number(key);
  return variable;
}

Switch read_switch(const nlohmann::json& json) {
  const Record record(json, "a switch", {"name", "value"});
  std::string name = record.get<std::string>("name", "a text");
  const char* kinds = "true, false, a whole number or a text";
  if (!json.contains("value") || json["value"].is_number_float()) record.fail("value", kinds);
  if (json["value"].is_boolean()) return {std::move(name), json["value"].get<bool>()};
  if (json["value"].is_string()) return {std::move(name), json["value"].get<std::string>()};
  return {std::move(name), record.get<std::int64_t>("value", kinds)};
}

SavedCase read_members(const nlohmann::json& json) {
  const Record top(json, "the case",
                   {"format", "version", "file", "model", "solver", "options", "watched", "studies",
                    "structure", "switches", "variables", "equations"});
  const auto text = [&](const char* key) {
    return top.find<std::string>(key, "a text").value_or("");
  };
  SavedCase saved{text("file"), text("model"), text("solver")};
  saved.options = top.find<decltype(saved.options)>("options", "an object of texts")
                      .value_or(decltype(saved.options){});
  saved.watched = top.find<decltype(saved.watched)>("watched", "a list of texts")
                      .value_or(decltype(saved.watched){});
  saved.studies = top.find<SavedCase::Studies>("studies", "an object of objects of texts")
                      .value_or(SavedCase::Studies{});
  using Texts = std::map<std::string, std::string>;
  for (const auto& [name, value] :
       top.find<Texts>("structure", "an object of texts").value_or(Texts{}))
    saved.structure.push_back({name, value});
  for (const auto& item : top.list("switches")) saved.switches.push_back(read_switch(item));
  for (const auto& item : top.list("variables")) saved.variables.push_back(read_variable(item));
  for (const auto& item : top.list("equations")) {
    const Record record(item, "an equation", {"name", "included"});
    saved.equations.push_back(
        {record.get<std::string>("name", "a text"), record.get<bool>("included", "true or false")});
  }
  return saved;
}

nlohmann::ordered_json record_of(const SavedCase::Variable& variable) {
  nlohmann::ordered_json json{{"name", variable.name}};
  if (variable.fixed) json["fixed"] = *variable.fixed;
  for (const auto& [key, field] : variable_numbers) {
    const std::optional<double> number = variable.*field;
    if (number && std::isfinite(*number)) json[key] = *number;
    if (number && std::isinf(*number)) json[key] = *number > 0 ? "inf" : "-inf";
    if (number && std::isnan(*number)) json[key] = "nan";
  }
  if (variable.dimension) json["dimension"] = *variable.dimension;
  if (variable.shown_in) json["shown_in"] = *variable.shown_in;
  return json;
}

nlohmann::ordered_json record_of(const Switch& one) {
  return std::visit(
      [&](const auto& value) {
        return nlohmann::ordered_json{{"name", one.name}, {"value", value}};
      },
      one.value);
}

nlohmann::ordered_json record_of(const SavedCase::Equation& equation) {
  return {{"name", equation.name}, {"included", equation.included}};
}

// An item on each line, so that two cases can be compared as text.
template <class Item>
void append_list(Draft& draft, std::string_view key, const std::vector<Item>& items) {
  draft.append(fmt::format(",\n\"{}\":[", key));
  for (const Item& item : items)
    draft.append((&item == items.data() ? "\n  " : ",\n  ") + record_of(item).dump());
  draft.append("]");
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file)).parent_path();
}

}  // namespace

bool is_case_file(const std::filesystem::path& file) {
  return lower_case(file.extension().string()) == ".json";
}

SavedCase read_case(const std::filesystem::path& file) { return parse_case(file, read_file(file)); }

SavedCase parse_case(const std::filesystem::path& file, std::string_view bytes) {
  const nlohmann::json json = parse_stored_json(file, bytes, case_format, case_version);
  try {
    SavedCase saved = read_members(json);
    if (!saved.file.empty()) saved.file = (folder_of(file) / saved.file).lexically_normal();
    return saved;
  } catch (const InputError& error) {
    throw InputError({file.string()}, error.what());
  }
}

std::filesystem::path model_file_of(const SavedCase& saved,
                                    const std::filesystem::path& case_file) {
  if (std::error_code absent; std::filesystem::exists(saved.file, absent)) return saved.file;
  throw InputError({case_file.string()},
                   fmt::format("its model's file {:?} is not there; open the model, and load the "
                               "case into it",
                               saved.file.string()));
}

void write_case(const std::filesystem::path& file, const SavedCase& saved) {
  // From the case's own folder, so that both can be moved together.
  const std::filesystem::path model_file = std::filesystem::proximate(saved.file, folder_of(file));
  nlohmann::ordered_json head{{"format", case_format},       {"version", case_version},
                              {"file", model_file.string()}, {"model", saved.model},
                              {"solver", saved.solver},      {"options", saved.options},
                              {"watched", saved.watched}};
  // Only if there are any, as earlier releases refuse these keys.
  if (!saved.studies.empty()) head["studies"] = saved.studies;
  for (const auto& [name, value] : saved.structure) head["structure"][name] = value;
  std::string opening = head.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  opening.pop_back();
  Draft draft(file);
  draft.append(opening);
  append_list(draft, "switches", saved.switches);
  append_list(draft, "variables", saved.variables);
  append_list(draft, "equations", saved.equations);
  draft.append("}\n");
  draft.commit();
}

}  // namespace qrcuda
