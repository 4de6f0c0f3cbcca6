#pragma once

#include "hosts/python/native/conversions.hpp"

namespace qrcuda::python {

// Opening a model's file, and opening it again with another structure.
void bind_opening(nb::module_& module, nb::class_<Host>& host);

}  // namespace qrcuda::python
