#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include "hosts/python/native/host.hpp"

namespace qrcuda::python {

namespace nb = nanobind;

// Names and messages may quote a file that was saved in Latin-1.
nb::str text(std::string_view raw);

template <class Number>
nb::object array(std::vector<Number> numbers) {
  auto* kept = new std::vector<Number>(std::move(numbers));
  const nb::capsule owner(kept,
                          [](void* own) noexcept { delete static_cast<decltype(kept)>(own); });
  return nb::cast(nb::ndarray<nb::numpy, Number>(kept->data(), {kept->size()}, owner));
}

nb::dict record_of(Outcome outcome);
void bind_outcome(nb::module_& module);

}  // namespace qrcuda::python
