#pragma once

#include "hosts/python/native/conversions.hpp"

namespace qrcuda::python {

void bind_studies(nb::module_& module);

}  // namespace qrcuda::python
