#include "plugin/ascend/parameters.hpp"

#include <fmt/format.h>

#include <limits>

#include "core/support/text.hpp"
#include "plugin/boundary.hpp"
#include "plugin/host/qrslv_options.hpp"

// Last.
#include "plugin/ascend/ascend.hpp"

namespace qrcuda::adapter {
namespace {

using plugin::Parameter;
using plugin::QrslvOption;

constexpr int solver_page = 1, gpu_page = 2, qrslv_page = 3;

void define_choice(slv_parameters_t& table, const SlvParameterInitMeta& meta, const char* chosen,
                   std::vector<const char*> words) {
  words.push_back(nullptr);
  slv_param_char(&table, table.num_parms, {meta, chosen}, const_cast<char**>(words.data()));
}

void define(slv_parameters_t& table, const Parameter& p) {
  const bool is_for_gpu = p.key.starts_with("gpu_") || p.key == "backend";
  const SlvParameterInitMeta meta{p.key.c_str(), p.key.c_str(), is_for_gpu ? gpu_page : solver_page,
                                  p.help.c_str()};
  const double value = parse_number(p.default_value).value_or(0);
  switch (p.type) {
    case Parameter::Type::Real:
      slv_param_real(&table, table.num_parms, {meta, value, p.least, p.most});
      break;
    case Parameter::Type::Whole:
      slv_param_int(&table, table.num_parms, {meta, int(value), int(p.least), int(p.most)});
      break;
    case Parameter::Type::Choice:
      define_choice(table, meta, p.default_value.c_str(), plugin::pointers_to(p.choices));
      break;
  }
}

void define(slv_parameters_t& table, const QrslvOption& option) {
  const SlvParameterInitMeta meta{option.name, option.name, qrslv_page,
                                  "An option of QRSlv, accepted for the models that set it."};
  const int whole = static_cast<int>(option.number);
  switch (option.type) {
    case QrslvOption::Type::Flag: slv_param_bool(&table, table.num_parms, {meta, whole}); break;
    case QrslvOption::Type::Whole:
      slv_param_int(&table, table.num_parms, {meta, whole, 0, std::numeric_limits<int>::max()});
      break;
    case QrslvOption::Type::Real:
      slv_param_real(&table, table.num_parms, {meta, option.number, 0, infinity});
      break;
    case QrslvOption::Type::Word: define_choice(table, meta, option.words[0], option.words); break;
  }
}

std::string value_of(const slv_parameter& parameter) {
  switch (parameter.type) {
    case int_parm: return fmt::to_string(parameter.info.i.value);
    case bool_parm: return fmt::to_string(parameter.info.b.value);
    case real_parm: return fmt::to_string(parameter.info.r.value);
    default: return parameter.info.c.value;
  }
}

}  // namespace

void define_parameters(const plugin::Plugin& plugin, slv_parameters_t& table) {
  const std::vector<Parameter> own = plugin.parameters();
  table.parms = static_cast<slv_parameter*>(
      std::calloc(own.size() + plugin::qrslv_options().size(), sizeof(slv_parameter)));
  if (table.parms == nullptr) throw std::bad_alloc();
  table.dynamic_parms = 1;
  table.num_parms = 0;
  for (const Parameter& parameter : own) define(table, parameter);
  for (const QrslvOption& option : plugin::qrslv_options()) define(table, option);
}

plugin::Settings read_parameters(const plugin::Plugin& plugin, const slv_parameters_t& table,
                                 std::vector<std::string>& notes) {
  slv_parameters_t defaults{};
  define_parameters(plugin, defaults);
  const std::unique_ptr<slv_parameters_t, decltype(&slv_destroy_parms)> owner(&defaults,
                                                                              slv_destroy_parms);
  plugin::Settings settings;
  for (int k = defaults.num_parms - 1; k >= 0; --k) {  // Ours last, to overrule the others.
    const std::string value = value_of(table.parms[k]);
    if (value == value_of(defaults.parms[k])) continue;
    const plugin::Meaning meaning = plugin::translate_qrslv_option(table.parms[k].name, value);
    if (meaning.setting) settings.push_back(*meaning.setting);
    if (!meaning.note.empty()) notes.push_back(meaning.note);
  }
  return settings;
}

}  // namespace qrcuda::adapter
