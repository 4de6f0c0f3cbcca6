#include "readers/ascend/parse/mistakes.hpp"

#include <algorithm>

namespace qrcuda::ascend {

void Mistakes::add(const Error& error) {
  ++count_;
  add_one(error);
  for (const Error& other : error.others()) add_one(other);
  if (error.is_final || errors_.size() > most_mistakes) throw as_final(all());
}

void Mistakes::add_one(const Error& error) {
  const auto is_same_place = [&](const Error& known) {
    return known.position() == error.position();
  };
  if (std::ranges::any_of(errors_, is_same_place) || errors_.size() > most_mistakes) return;
  if (error.cause.empty() || causes_.insert(error.cause).second) errors_.push_back(error);
}

Error Mistakes::all() const {
  std::vector<Error> sorted = errors_;
  std::ranges::stable_sort(sorted, {}, [&](const Error& error) {
    const Position place = error.position();
    const auto first =
        std::ranges::find(errors_, place.file, [](const Error& e) { return e.position().file; });
    return std::pair(first - errors_.begin(), place.offset);
  });
  return Error(std::move(sorted));
}

void Mistakes::throw_if_any() const {
  if (!errors_.empty()) throw all();
}

}  // namespace qrcuda::ascend
