#include "hosts/python/native/functions.hpp"

#include <fmt/core.h>

#include "core/support/error.hpp"
#include "core/support/text.hpp"

namespace qrcuda::python {
namespace nb = nanobind;
namespace {

constexpr size_t most_answers = 1 << 16;
// Balances the rounding and the truncation error of a central difference.
constexpr double relative_step = 6e-6;

std::string key_of(const ExternalFunction::Arguments& given) {
  std::string key(reinterpret_cast<const char*>(given.numbers.data()), given.numbers.size_bytes());
  key.append(reinterpret_cast<const char*>(given.order.data()), given.order.size_bytes());
  for (const char* text : given.strings) key.append(text).push_back('\0');
  return key;
}

nb::list list_of(const ExternalFunction::Arguments& given) {
  nb::list arguments;
  for (const int place : given.order)
    place < 0 ? arguments.append(given.strings[-1 - place])
              : arguments.append(given.numbers[place]);
  return arguments;
}

// False if it is neither a number, nor rows of numbers.
bool flatten(nb::handle result, std::vector<double>& numbers, int depth = 3) {
  if (double number = 0; nb::try_cast(result, number)) return numbers.push_back(number), true;
  if (depth == 0 || !nb::isinstance<nb::iterable>(result)) return false;
  for (const nb::handle item : result) {
    if (!flatten(item, numbers, depth - 1)) return false;
  }
  return true;
}

}  // namespace

PythonFunction::PythonFunction(std::string name, nb::object value, nb::object gradient,
                               std::shared_ptr<Mailbox> mailbox)
    : name_(std::move(name)),
      value_(std::move(value)),
      gradient_(std::move(gradient)),
      mailbox_(std::move(mailbox)) {
  mailbox_->has_senders = true;
}

Calls::Function PythonFunction::output(Index number, Index count) {
  const auto call_one = [=, self = shared_from_this()](
                            const Arguments& given, std::span<double> slopes, std::string& fault) {
    double value = not_a_number;
    self->mailbox_->ask([&] { value = self->call(number, count, given, slopes, fault); });
    return value;
  };
  return std::make_shared<ExternalFunction>(ExternalFunction{
      .name = name_, .call = call_one, .visit = std::bind_front(&Mailbox::ask, mailbox_)});
}

double PythonFunction::call(Index output, Index count, const Arguments& given,
                            std::span<double> slopes, std::string& fault) {
  if (std::exchange(epoch_, mailbox_->epoch) != mailbox_->epoch ||
      values_.size() + gradients_.size() > most_answers) {
    values_.clear();
    gradients_.clear();
  }
  const bool has_slopes = gradient_.is(nb::handle(Py_True));
  const Answer& answer =
      ask(value_, given, count * (has_slopes ? 1 + given.numbers.size() : 1), values_);
  const double value = answer.numbers[output];
  fault = answer.fault;
  if (slopes.empty() || !std::isfinite(value)) return value;
  if (has_slopes) {
    std::copy_n(&answer.numbers[count + output * slopes.size()], slopes.size(), slopes.begin());
  } else if (gradient_.is_none()) {
    for (size_t k = 0; k < slopes.size(); ++k)
      slopes[k] = given.is_constant[k] != 0 ? 0 : difference(output, count, given, k, value);
  } else {
    const Answer& rows = ask(gradient_, given, count * slopes.size(), gradients_);
    std::copy_n(rows.numbers.data() + output * slopes.size(), slopes.size(), slopes.begin());
  }
  return value;
}

// An exception says that the point is outside the function's domain. A result of the wrong shape
// is a mistake at every point, so it ends the work.
const PythonFunction::Answer& PythonFunction::ask(nb::handle function, const Arguments& given,
                                                  size_t wanted, Answers& known) const {
  std::string key = key_of(given);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  Answer answer;
  try {
    const nb::object result = function(*list_of(given));
    if (PyComplex_Check(result.ptr())) {
      answer = {std::vector(wanted, not_a_number), "the result is complex"};
    } else if (!flatten(result, answer.numbers) || answer.numbers.size() != wanted) {
      throw InputError(fmt::format("{}{} must return {}, not {:.80}",
                                   &known == &values_ ? "" : "the gradient of ", name_,
                                   counted(wanted, "number"), nb::repr(result).c_str()));
    }
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) throw;  // Ctrl-C is no fault of the point.
    answer = {std::vector(wanted, not_a_number), nb::repr(error.value()).c_str()};
  }
  return known[std::move(key)] = std::move(answer);
}

// Central, or one-sided at the edge of the function's domain, where a bound often lies.
double PythonFunction::difference(Index output, Index count, const Arguments& given, size_t k,
                                  double value) {
  const double x = given.numbers[k], step = relative_step * (x == 0 ? 1 : std::fabs(x));
  const auto at = [&](double moved) {
    given.numbers[k] = moved;
    const double result = ask(value_, given, count, values_).numbers[output];
    given.numbers[k] = x;
    return result;
  };
  const double above = at(x + step), below = at(x - step);
  if (std::isfinite(above) && std::isfinite(below)) return (above - below) / (2 * step);
  return (std::isfinite(above) ? above - value : value - below) / step;
}

}  // namespace qrcuda::python
