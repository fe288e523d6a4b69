#include "common/binding.h"
#include "tracking/change.h"
#include "tracking/fingerprint.h"
#include "tracking/follow.h"

namespace edge {
namespace {

using Floats = py::array_t<float, py::array::c_style>;
using Samples = py::array_t<int16_t, py::array::c_style>;
using Sides = std::tuple<Place, Place, Place>;
using Source = std::tuple<Bytes, int, Bytes, int>;
constexpr int kMostSamples = 4096, kMostRadius = 64;

Level as_level(const Source& source) {
  const auto& [plane, number, ages, fixture_age] = source;
  require(0 <= number && number < 16, "no such level");
  return {view(plane), number, view(ages), fixture_age};
}

Area as_area(const Sides& sides) {
  const auto [centre, across, down] = sides;
  require(std::norm(centre) + std::norm(across) + std::norm(down) < 1e14f, "the area is out of range");
  return {centre, across, down};
}

Stencil as_stencil(Floats& array) {
  require(array.ndim() == 3 && array.shape(0) == 2 && 0 < array.size() && array.size() <= 2 * kMostSamples,
          "expected a stencil");
  const int width = int(array.shape(2)), height = int(array.shape(1));
  return {{array.mutable_data(0), width, height, width}, {array.mutable_data(1), width, height, width}};
}

Plane<const int16_t> as_print(const Samples& array) {
  require(array.ndim() == 2 && array.size() <= kMostSamples, "expected a fingerprint");
  return {array.data(), int(array.shape(1)), int(array.shape(0)), array.shape(1)};
}

GrayOut like(Gray model, Bytes& array) {
  const Gray plane = view(array);
  require(plane.width == model.width && plane.height == model.height, "the planes differ in size");
  return {array.mutable_data(), plane.width, plane.height, plane.stride};
}

}  // namespace

void bind_tracking(py::module_& module) {
  module.def("follow", [](const Source& source, Floats known, const Sides& expected, int radius) {
    require(0 <= radius && radius <= kMostRadius, "the radius is out of range");
    const auto [area, correlation, visible] =
        follow(as_level(source), as_stencil(known), as_area(expected), radius);
    return py::make_tuple(area.centre, area.across, area.down, correlation, visible);
  });

  module.def("learn",
             [](const Source& source, Floats known, const Sides& area, int most_views, bool forgets) {
               require(most_views > 0, "expected a number of views");
               return learn(as_level(source), as_stencil(known), as_area(area), most_views, forgets);
             });

  module.def("take_fingerprint", [](const Source& source, const Sides& area, int width, int height) {
    require(width > 0 && height > 0 && int64_t{width} * height <= kMostSamples, "the size is out of range");
    Samples print({height, width});
    const float step =
        take_fingerprint(as_level(source), as_area(area), {print.mutable_data(), width, height, width});
    return py::make_tuple(print, step);
  });

  module.def("compare_fingerprints", [](const Samples& one, const Samples& other) {
    const auto was = as_print(one), now = as_print(other);
    require(was.width == now.width && was.height == now.height, "the fingerprints differ in size");
    const auto [same, different] = compare_fingerprints(was, now);
    return py::make_tuple(same, different);
  });

  module.def("measure_change", [](const Bytes& now, Bytes reference, uint8_t threshold) {
    const auto [cells, quiet_step] = measure_change(view(now), like(view(now), reference), threshold);
    return py::make_tuple(cells, quiet_step);
  });

  module.def("age_cells",
             [](const Bytes& now, Bytes reference, Bytes ages, Bytes lit_ages, uint8_t threshold) {
               age_cells(view(now), like(view(now), reference), like(view(now), ages),
                         like(view(now), lit_ages), threshold);
             });

  module.def("measure_detail", [](const Bytes& image) {
    const Gray plane = view(image);
    require(plane.width > 8 && plane.height > 8, "the plane is too small");
    Output detail((plane.width - 1) / 8, (plane.height - 1) / 8);
    measure_detail(plane, detail.plane);
    return detail.array;
  });
}

}  // namespace edge
