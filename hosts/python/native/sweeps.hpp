#pragma once

#include "hosts/python/native/conversions.hpp"

namespace qrcuda::python {

void bind_sweeps(nb::class_<Host>& host);

}  // namespace qrcuda::python
