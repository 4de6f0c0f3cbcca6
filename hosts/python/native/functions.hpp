#pragma once

#include <nanobind/nanobind.h>

#include <unordered_map>

#include "core/system/calls.hpp"
#include "hosts/python/native/mailbox.hpp"

namespace qrcuda::python {

// A Python function of numbers and texts, with one result or several. Make it, and let go of it
// last, with the GIL.
class PythonFunction : public std::enable_shared_from_this<PythonFunction> {
 public:
  // `gradient` gives a slope for each number, for each result. If it is True, `value` returns those
  // after its results; if None, differences give them.
  PythonFunction(std::string name, nanobind::object value, nanobind::object gradient,
                 std::shared_ptr<Mailbox> mailbox);

  // One of its results, as a model calls it.
  Calls::Function output(Index number, Index count);

 private:
  using Arguments = ExternalFunction::Arguments;
  struct Answer {
    std::vector<double> numbers;
    std::string fault;
  };
  // A solver asks for one point several times, and each result is asked for by itself.
  using Answers = std::unordered_map<std::string, Answer>;

  double call(Index output, Index count, const Arguments& given, std::span<double> slopes,
              std::string& fault);
  const Answer& ask(nanobind::handle function, const Arguments& given, size_t wanted,
                    Answers& known) const;
  double difference(Index output, Index count, const Arguments& given, size_t k, double value);

  std::string name_;
  nanobind::object value_, gradient_;
  std::shared_ptr<Mailbox> mailbox_;
  Answers values_, gradients_;
  std::uint64_t epoch_ = 0;  // Of those.
};

}  // namespace qrcuda::python
