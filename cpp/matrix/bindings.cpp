#include "common/binding.h"
#include "matrix/finders.h"
#include "matrix/lattice.h"
#include "matrix/page.h"
#include "matrix/pitch.h"
#include "matrix/tighten.h"

namespace edge {
namespace {

using Ink = py::array_t<float, py::array::c_style>;

Plane<const float> to_modules(const Ink& ink) {
  require(ink.ndim() == 2 && ink.shape(0) <= 1024 && ink.shape(1) <= 1024, "expected a lattice's ink");
  return {ink.data(), int(ink.shape(1)), int(ink.shape(0)), ink.shape(1)};
}

template <std::size_t count>
using Points = std::array<std::array<float, 2>, count>;

template <std::size_t count>
std::array<Vec, count> to_vectors(const Points<count>& points) {
  std::array<Vec, count> vectors;
  for (std::size_t i = 0; i < count; ++i) {
    vectors[i] = {points[i][0], points[i][1]};
    require(vectors[i].length() < 1e7f, "a point is out of range");
  }
  return vectors;
}

Points<3> to_points(const Axes& axes) {
  return {{{axes.origin.x, axes.origin.y}, {axes.across.x, axes.across.y}, {axes.down.x, axes.down.y}}};
}

Axes to_axes(const Points<3>& points) {
  const auto [origin, across, down] = to_vectors(points);
  return {origin, across, down};
}

}  // namespace

void bind_matrix(py::module_& module) {
  module.def("tighten", [](const Bytes& image, const Points<3>& outline) {
    const Gray frame = view(image);
    const Axes axes = to_axes(outline);
    Tightened tight;
    without_gil([&] { tight = tighten(frame, axes); });
    return py::make_tuple(to_points(tight.outline), tight.across);
  });

  module.def("find_pitch", [](const Bytes& image, const Points<3>& window) {
    const Gray frame = view(image);
    const Axes axes = to_axes(window);
    Pitch pitch;
    without_gil([&] { pitch = find_pitch(frame, axes); });
    return py::make_tuple(to_points(pitch.module), pitch.strength);
  });

  module.def(
      "fit_lattice",
      [](const Bytes& image, const Points<3>& module, const Points<4>& outline, int spacing, float stiffness,
         int passes) -> py::object {
        const Gray frame = view(image);
        const Axes axes = to_axes(module);
        const auto corners = to_vectors(outline);
        require(
            2 <= spacing && spacing <= 8 && 1 <= stiffness && stiffness <= 100 && 1 <= passes && passes <= 8,
            "a rule is out of range");
        Lattice lattice;
        without_gil([&] { lattice = fit_lattice(frame, axes, corners, {spacing, stiffness, passes}); });
        if (lattice.ink.empty()) return py::none();
        return py::make_tuple(
            py::array_t<float>({lattice.rows, lattice.columns}, lattice.ink.data()),
            py::array_t<float>({lattice.rows / spacing + 1, lattice.columns / spacing + 1, 2},
                               &lattice.knots[0].x));
      });

  module.def("match_rings", [](const Ink& ink) { return match_rings(to_modules(ink)); });

  module.def("find_symbols", [](const Ink& ink, const Bytes& table) {
    const Plane<const float> modules = to_modules(ink);
    const Gray sizes = view(table);
    require(sizes.width == 2, "expected columns and rows");
    for (int i = 0; i < sizes.height; ++i) require(sizes.row(i)[0] && sizes.row(i)[1], "a size is zero");
    std::vector<Placement> places;
    without_gil([&] { places = find_symbols(modules, sizes); });
    py::list found;
    for (const Placement& p : places) {
      found.append(
          py::make_tuple(p.qr, p.inverted, p.x, p.y, p.step_x, p.step_y, p.columns, p.rows, p.match));
    }
    return found;
  });

  module.attr("PAGE_SCALE") = kPageScale;
  module.attr("PAGE_MARGIN") = kPageMargin;
  module.attr("UNFIXED") = kUnfixed;
  module.def("print_modules", [](const py::array_t<float, 0>& ink, bool inverted, float sharpening,
                                 const std::optional<Bytes>& pattern) {
    constexpr int kSize = sizeof(float);
    require(ink.ndim() == 2 && ink.size() > 0 && ink.shape(0) <= 1024 && ink.shape(1) <= 1024 &&
                ink.strides(0) % kSize == 0 && ink.strides(1) % kSize == 0,
            "expected a lattice's ink");
    const Modules modules{ink.data(), int(ink.shape(1)), int(ink.shape(0)), ink.strides(1) / kSize,
                          ink.strides(0) / kSize};
    const Gray fixed = pattern ? view(*pattern) : Gray{nullptr, modules.columns, modules.rows, 0};
    require(fixed.width == modules.columns && fixed.height == modules.rows, "the pattern has another size");
    Output page((modules.columns + 2 * kPageMargin) * kPageScale,
                (modules.rows + 2 * kPageMargin) * kPageScale);
    print_modules(modules, inverted, sharpening, pattern ? &fixed : nullptr, page.plane);
    return page.array;
  });
}

}  // namespace edge
