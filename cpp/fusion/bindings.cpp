#include "common/binding.h"
#include "fusion/align.h"
#include "fusion/compare.h"
#include "fusion/scatter.h"

namespace edge {
namespace {

using Floats = py::array_t<float, py::array::c_style>;

Plane<float> as_plane(Floats& array) {
  require(array.ndim() == 2 && array.size() > 0 && array.size() <= 1 << 22, "expected a grid of tones");
  return {array.mutable_data(), int(array.shape(1)), int(array.shape(0)), array.shape(1)};
}

template <typename T, typename U>
void require_alike(Plane<T> one, Plane<U> other) {
  require(one.width == other.width && one.height == other.height, "the planes differ in size");
}

}  // namespace

void bind_fusion(py::module_& module) {
  module.def("align", [](Floats tones, Floats weights, const Bytes& picture, const Bytes& clear, Affine guess,
                         int radius) {
    const Tones known = as_plane(tones), views = as_plane(weights);
    const Gray pixels = view(picture), believed = view(clear);
    require_alike(known, views), require_alike(pixels, believed);
    require(0 <= radius && radius <= 32, "the radius is out of range");
    Alignment found;
    without_gil([&] { found = align(known, views, pixels, believed, guess, radius); });
    return py::make_tuple(found.to_picture, found.correlation, found.gain, found.offset);
  });

  module.def("compare_blocks", [](Floats known, Floats known_weights, Floats tones, Floats weights,
                                  float gain, int side) {
    const Tones planes[] = {as_plane(known), as_plane(known_weights), as_plane(tones), as_plane(weights)};
    for (const Tones& plane : planes) require_alike(plane, planes[0]);
    require(0 < side && side <= 64, "the blocks' side is out of range");
    const int columns = divide_up(planes[0].width, side), rows = divide_up(planes[0].height, side);
    Floats blocks({rows, columns, int(sizeof(BlockComparison) / sizeof(float))});
    compare_blocks(planes[0], planes[1], planes[2], planes[3], gain, side,
                   {reinterpret_cast<BlockComparison*>(blocks.mutable_data()), columns, rows, columns});
    return blocks;
  });

  module.def(
      "scatter", [](const Bytes& picture, Affine to_cells, Floats trust, Floats tones, Floats weights) {
        const Plane<float> coarse = as_plane(trust), means = as_plane(tones), totals = as_plane(weights);
        const int span = means.width / coarse.width;
        require_alike(means, totals);
        require(means.width == span * coarse.width && means.height == span * coarse.height,
                "the grids do not nest");
        scatter(view(picture), to_cells, coarse, means, totals);
      });
}

}  // namespace edge
