#pragma once

#include "slicer/view.h"

namespace fatwood::slicer {

// nvcc's stub registers each variable of the device by the address of the host's variable of that name. A library may
// declare that one without __device__, and never use it.
void keep_shadows_of(const IndexedView& device, IndexedView& host);

}  // namespace fatwood::slicer
