#include "common/binding.h"
#include "published/box_filter.h"
#include "published/gallo.h"
#include "published/lbp.h"
#include "published/soros.h"
#include "published/yun.h"

namespace edge {
namespace {

int box_radius(int box, int cell) { return std::clamp(box / (2 * cell), 0, kMaxBoxRadius); }

}  // namespace

void bind_published(py::module_& module) {
  module.attr("GALLO_CELL") = kGalloCell;
  module.def("gallo_map", [](const Bytes& image, int box, int threads) {
    const Gray frame = view(image);
    Output heat(frame, kGalloCell);
    without_gil([&] { gallo_map(frame, box_radius(box, kGalloCell), heat.plane, threads); });
    return heat.array;
  });

  module.attr("YUN_CELL") = kYunCell;
  module.def("yun_map", [](const Bytes& image, int magnitude, float principal, float max_entropy,
                           float min_votes, int box, int threads) {
    const Gray frame = view(image);
    require(0 <= magnitude && magnitude <= 255, "the magnitude is out of range");
    for (float share : {principal, max_entropy, min_votes})
      require(0 <= share && share <= 1, "a share is out of range");
    const YunRules rules{magnitude, principal, max_entropy, min_votes, box_radius(box, kYunCell)};
    Output heat(frame, kYunCell);
    without_gil([&] { yun_map(frame, rules, heat.plane, threads); });
    return heat.array;
  });

  module.attr("SOROS_CELL") = kSorosCell;
  module.def("soros_maps", [](const Bytes& image, int box, float contrast, int threads) {
    const Gray frame = view(image);
    require(0 <= contrast && contrast <= 255, "the contrast is out of range");
    Output linear(frame, kSorosCell), matrix(frame, kSorosCell);
    without_gil([&] {
      soros_maps(frame, box_radius(box, kSorosCell), contrast, linear.plane, matrix.plane, threads);
    });
    return py::make_tuple(linear.array, matrix.array);
  });

  module.def("lbp_codes", [](const Bytes& image, int distance) {
    const Gray means = view(image);
    require(0 < distance && distance <= kMaxSide, "the distance is out of range");
    Output codes(means.width, means.height);
    without_gil([&] { lbp_codes(means, distance, codes.plane); });
    return codes.array;
  });

  module.def("run_cascade", [](const py::array_t<std::uint8_t, py::array::c_style>& planes, int window,
                               int stride, const py::array_t<std::int32_t, py::array::c_style>& places,
                               const py::array_t<std::int16_t, py::array::c_style>& votes,
                               const py::array_t<std::int32_t, py::array::c_style>& thresholds) {
    require(planes.ndim() == 3 && planes.shape(0) <= 64 && planes.shape(1) <= kMaxSide &&
                planes.shape(2) <= kMaxSide,
            "expected planes of codes");
    require(0 < window && window <= kMaxSide && 0 < stride && stride <= kMaxSide,
            "the window is out of range");
    const py::ssize_t count = thresholds.size();
    require(count <= 10000 && places.size() == 3 * count && votes.size() == 256 * count,
            "the tables disagree");
    for (py::ssize_t i = 0; i < places.size(); ++i) {
      require(0 <= places.data()[i] && places.data()[i] < (i % 3 ? window : planes.shape(0)),
              "a feature is outside the window");
    }
    const int height = int(planes.shape(1)), width = int(planes.shape(2));
    const Gray stacked{planes.data(), width, height * int(planes.shape(0)), width};
    const Cascade cascade{int(count), places.data(), votes.data(), thresholds.data()};
    std::vector<std::array<int, 2>> passed;
    without_gil([&] { passed = run_cascade(stacked, height, window, stride, cascade); });
    return py::array_t<int>({py::ssize_t(passed.size()), py::ssize_t(2)},
                            reinterpret_cast<int*>(passed.data()));
  });
}

}  // namespace edge
