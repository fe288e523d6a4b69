#include "common/binding.h"
#include "linear/bar_edges.h"
#include "linear/bar_lean.h"
#include "linear/bar_row.h"
#include "linear/bar_slopes.h"

namespace edge {

void bind_linear(py::module_& module) {
  using Place = std::complex<float>;
  module.def("measure_lean", [](const Bytes& image, Place centre, Place across, Place down) {
    const auto [lean, fan, facing] = measure_lean(view(image), centre, across, down);
    return py::make_tuple(lean, fan, facing);
  });

  module.def("measure_drift", [](const Bytes& image, float column_width) {
    const Gray tones = view(image);
    require(tones.height % 12 == 0 && std::abs(column_width) < 1e6f, "expected a strip");
    const Lean drift = measure_drift(tones, column_width);
    return py::make_tuple(drift.lean, drift.fan);
  });

  module.def("band_profile", [](const Bytes& image, bool inverted, int first, int end) {
    const Gray band = view(image);
    require(0 <= first && first <= end && end <= band.width, "the columns are out of range");
    py::array_t<float> profile(band.width);
    band_profile(band, inverted, first, end, profile.mutable_data());
    return profile;
  });

  module.def("row_slopes", [](const Bytes& image) {
    const RowSlopes rows = row_slopes(view(image));
    return py::make_tuple(rows.thirds, rows.energy, rows.likeness);
  });

  module.def("column_slopes", [](const Bytes& image, int first, int end) {
    const Gray tones = view(image);
    require(tones.height % 6 == 0 && 0 <= first && first <= end && end <= tones.width, "expected a strip");
    py::array_t<float> strength(tones.width);
    const float likeness = column_slopes(tones, first, end, strength.mutable_data());
    return py::make_tuple(strength, likeness);
  });

  module.def("draw_bar_row", [](const py::array_t<float, py::array::c_style>& edges) {
    const py::ssize_t count = edges.size();
    require(edges.ndim() == 1 && 4 <= count && count <= kMaxSide && count % 2 == 0,
            "expected pairs of edges");
    require(std::all_of(edges.data(), edges.data() + count, [](float x) { return std::abs(x) < 1e6f; }),
            "an edge is out of range");
    const BarRow& row = draw_bar_row(edges.data(), int(count));
    return py::make_tuple(Bytes({1, int(row.pixels.size())}, row.pixels.data()),
                          py::array_t<int>(count, row.places.data()), row.narrow);
  });

  module.def("bar_edges", [](const py::array_t<float, py::array::c_style>& profile, int first, int end) {
    require(profile.ndim() == 1 && profile.size() <= kMaxSide, "expected one row that is not too long");
    require(0 <= first && first < end && end <= profile.size(), "the columns are out of range");
    const auto& edges = bar_edges(profile.data(), int(profile.size()), first, end);
    return py::array_t<float>(edges.size(), edges.data());
  });
}

}  // namespace edge
