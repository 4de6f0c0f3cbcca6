#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/support/file.hpp"
#include "core/support/text.hpp"
#include "hosts/cli/commands.hpp"
#include "hosts/cli/terminal.hpp"
#include "hosts/session/nl_model.hpp"
#include "hosts/session/session.hpp"
#include "hosts/session/summary.hpp"
#include "plugin/host/ipopt_options.hpp"
#include "readers/nl/sol.hpp"

namespace qrcuda::cli {
namespace {
namespace fs = std::filesystem;

std::string unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && (text.front() == '"' || text.front() == '\'') &&
                         text.back() == text.front();
  return std::string(is_quoted ? text.substr(1, text.size() - 2) : text);
}

// Words, split at blanks and equals signs outside quotes.
std::vector<std::string> split_words(std::string_view text) {
  constexpr std::string_view separators = " \t\r\n=";
  std::vector<std::string> words;
  for (size_t first = text.find_first_not_of(separators); first < text.size();) {
    const bool is_quoted = text[first] == '"' || text[first] == '\'';
    size_t last = is_quoted ? text.find(text[first], first + 1) : first;
    last = text.find_first_of(separators, last);
    words.push_back(unquoted(text.substr(first, last - first)));
    first = text.find_first_not_of(separators, last);
  }
  return words;
}

// AMPL allows `key value` as well as `key=value`.
void add_phrases(const std::vector<std::string>& words, Session::Pairs& options) {
  for (size_t k = 0; k < words.size(); k += 2) {
    if (k + 1 == words.size()) throw InputError(fmt::format("option {:?} needs a value", words[k]));
    options.emplace_back(words[k], words[k + 1]);
  }
}

// Removes an option that is not the solver's, and returns its last value.
std::optional<std::string> take_option(Session::Pairs& options, std::string_view wanted) {
  std::optional<std::string> last;
  for (const auto& [key, value] : options) {
    if (key == wanted) last = value;
  }
  std::erase_if(options, [&](const auto& option) { return option.first == wanted; });
  return last;
}

// The bits of wantsol. That for printing duals, 4, does nothing, as there are none.
constexpr int writes_solution = 1, prints_variables = 2, hides_message = 8;

int read_wantsol(const std::string& text, std::span<const std::string> words) {
  if (std::ranges::count(words, "-AMPL") > 0) return writes_solution;
  const std::optional<double> number = parse_number(text);
  const bool is_valid = number && *number >= 0 && *number <= 15 && *number == std::floor(*number);
  const int bits = is_valid ? static_cast<int>(*number) : 0;
  // With -s, as with -AMPL, scripts may pass any value.
  if (std::ranges::count(words, "-s") > 0) return bits | writes_solution;
  if (is_valid) return bits;
  throw InputError(fmt::format("wantsol is a whole number from 0 to 15, not {:?}", text));
}

struct Call {
  fs::path file;
  Session::Pairs options;
  std::string solver;
  int wantsol = 0;
  std::vector<std::string> notes;
};

Call parse_call(std::span<const std::string> words) {
  Call call;
  if (const char* phrases = std::getenv("qrcuda_options")) {
    add_phrases(split_words(phrases), call.options);
  }
  std::vector<std::string> phrases;
  for (const std::string& word : words) {
    if (word == "-AMPL" || word == "-s" || word == "-e" || word == "--") continue;
    if (call.file.empty()) {
      call.file = word.ends_with(".nl") ? word : word + ".nl";
    } else if (const size_t sign = word.find('='); sign != std::string::npos) {
      phrases.insert(phrases.end(), {word.substr(0, sign), unquoted(word.substr(sign + 1))});
    } else {
      phrases.push_back(word);
    }
  }
  if (call.file.empty()) throw InputError("-AMPL needs a file: qrcuda STUB -AMPL [key=value ...]");
  add_phrases(phrases, call.options);
  call.solver = take_option(call.options, "solver").value_or(plugin::default_plugin);
  call.wantsol = read_wantsol(take_option(call.options, "wantsol").value_or("0"), words);
  call.notes = plugin::translate_ipopt_options(call.options);
  return call;
}

std::string list_variables(NlModel& model) {
  std::string text;
  for (Index v = 0; v < model.header().variables; ++v) {
    text += fmt::format("{} = {}\n", model.names().variable(v), model.state().value[v]);
  }
  return text;
}

}  // namespace

bool is_ampl_call(std::span<const std::string> words) {
  const auto is_wantsol = [](const std::string& word) {
    return word.substr(0, word.find('=')) == "wantsol";
  };
  const auto is_our_flag = [](const std::string& word) { return word.starts_with("--"); };
  return std::ranges::count(words, "-AMPL") > 0 || (!words.empty() && words.front() == "-s") ||
         (std::ranges::any_of(words, is_wantsol) && std::ranges::none_of(words, is_our_flag));
}

int run_ampl(std::span<const std::string> words) {
  const Call call = parse_call(words);
  auto opened = std::make_unique<NlModel>(call.file);
  NlModel& model = *opened;
  Session session(std::move(opened), plugin::find_plugin(call.solver));
  Terminal terminal;
  Report report = session.run({.controls = {call.options, terminal.monitor()}});
  terminal.clear_line();

  report.notes.insert(report.notes.end(), call.notes.begin(), call.notes.end());
  for (const std::string& warning : model.warnings()) report.notes.push_back(warning);
  std::string message = fmt::format("qrcuda " QRCUDA_VERSION ": {}\n", headline(report));
  for (const std::string& line : messages(report)) message += line + '\n';
  if ((call.wantsol & writes_solution) != 0) {
    write_file(fs::path(call.file).replace_extension(".sol"),
               nl::format_sol(model.header(), message, model.state().value,
                              solve_result_of(report.status)));
  }
  if ((call.wantsol & hides_message) == 0) print(message);
  if ((call.wantsol & prints_variables) != 0 && model.unsupported().empty()) {
    print(list_variables(model));
  }
  exit_now(exit_solved);
}

}  // namespace qrcuda::cli
