#include "common/binding.h"
#include "common/shrink.h"

namespace edge {

void bind_common(py::module_& module) {
  module.def("shrink", [](const Bytes& image, int width, int height, int threads) {
    const Gray frame = view(image);
    require(0 < width && width <= frame.width && 0 < height && height <= frame.height, "not a smaller size");
    Output small(width, height);
    without_gil([&] { shrink(frame, small.plane, threads); });
    return small.array;
  });
}

}  // namespace edge
