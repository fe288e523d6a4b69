// The one file that knows Python. Each binding checks its arguments, makes the result and releases the GIL,
// unless the work takes only microseconds.
#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

#include <pybind11/complex.h>
#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bar_edges.h"
#include "bar_lean.h"
#include "bar_row.h"
#include "bar_slopes.h"
#include "blobs.h"
#include "box_filter.h"
#include "finders.h"
#include "gallo.h"
#include "kernel.h"
#include "lattice.h"
#include "lbp.h"
#include "page.h"
#include "pitch.h"
#include "regions.h"
#include "rivals.h"
#include "shrink.h"
#include "soros.h"
#include "texture.h"
#include "tighten.h"
#include "votes.h"
#include "yun.h"

namespace py = pybind11;
using namespace edge;

namespace {

using Bytes = py::array_t<std::uint8_t, 0>;
constexpr int kMaxSide = 32768;

void require(bool condition, const char* message) {
  if (!condition) throw py::value_error(message);
}

Gray view(const Bytes& array) {
  require(array.ndim() == 2 && array.size() > 0, "expected a two-dimensional array that is not empty");
  require(array.shape(0) <= kMaxSide && array.shape(1) <= kMaxSide, "the array is too large");
  require(array.shape(1) == 1 || array.strides(1) == 1, "the pixels of a row must be adjacent");
  return {array.data(), int(array.shape(1)), int(array.shape(0)), array.strides(0)};
}

// A new array, with a view of it for a kernel to fill.
struct Output {
  Bytes array;
  GrayOut plane;

  Output(int width, int height) : array({height, width}), plane{array.mutable_data(), width, height, width} {}
  // A value for each cell of the frame, with the cells that its border cuts.
  Output(Gray frame, int cell) : Output(divide_up(frame.width, cell), divide_up(frame.height, cell)) {}
};

template <typename Work>
void without_gil(Work work) {
  py::gil_scoped_release released;
  work();
}

// As in edge.locate.maps.HeatMap.
using HeatMapFields = std::tuple<Bytes, std::optional<std::string>, double, int, float, double, double>;

HeatMap to_heat_map(const HeatMapFields& fields, double scale_x, double scale_y) {
  const auto& [array, kind, cell, threshold, peak_ratio, min_area, min_score] = fields;
  const Gray heat = view(array);
  const double width = cell * scale_x, height = cell * scale_y, min_cells = min_area / (cell * cell);
  require(width > 1e-3 && width * heat.width < 1e6 && height > 1e-3 && height * heat.height < 1e6,
          "the cells' size is out of range");
  require(1 <= threshold && threshold <= 255 && 0 <= peak_ratio && peak_ratio <= 1 && 0 <= min_cells &&
              min_cells < 1e9,
          "a threshold is out of range");
  const Kind wanted = !kind ? Kind::kEither : *kind == "linear" ? Kind::kLinear : Kind::kMatrix;
  return {heat, wanted, width, height, threshold, peak_ratio, int(min_cells + 0.5), min_score};
}

py::list to_list(const std::vector<Region>& regions) {
  const py::str linear("linear"), matrix("matrix");
  py::list found;
  for (const Region& region : regions) {
    const auto point = [&](int index) {
      return py::make_tuple(region.corners[index][0], region.corners[index][1]);
    };
    const auto corners = py::make_tuple(point(0), point(1), point(2), point(3));
    found.append(py::make_tuple(corners, region.linear ? linear : matrix, region.score));
  }
  return found;
}

using Ink = py::array_t<float, py::array::c_style>;

Plane<const float> to_modules(const Ink& ink) {
  require(ink.ndim() == 2 && ink.shape(0) <= 1024 && ink.shape(1) <= 1024, "expected a lattice's ink");
  return {ink.data(), int(ink.shape(1)), int(ink.shape(0)), ink.shape(1)};
}

int box_radius(int box, int cell) { return std::clamp(box / (2 * cell), 0, kMaxBoxRadius); }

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

PYBIND11_MODULE(_core, module) {
#ifdef _OPENMP
  // A forked child would wait forever for threads that it does not have.
  pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

  module.attr("VECTOR_PATH") = EDGE_VECTOR_PATH;

  module.def("shrink", [](const Bytes& image, int width, int height, int threads) {
    const Gray frame = view(image);
    require(0 < width && width <= frame.width && 0 < height && height <= frame.height, "not a smaller size");
    Output small(width, height);
    without_gil([&] { shrink(frame, small.plane, threads); });
    return small.array;
  });

  module.def("find_regions", [](const Bytes& image, const std::vector<HeatMapFields>& fields, double scale_x,
                                double scale_y, int limit, int threads) {
    const Gray frame = view(image);
    require(limit >= 0, "the limit is negative");
    std::vector<HeatMap> maps;
    for (const HeatMapFields& each : fields) maps.push_back(to_heat_map(each, scale_x, scale_y));
    const std::vector<Region>* regions;
    without_gil([&] { regions = &find_regions(frame, maps, limit, threads); });
    return to_list(*regions);
  });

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

  module.def("blob_boxes", [](const Bytes& image, int min_area) {
    const Gray ink = view(image);
    thread_local BlobFinder finder;
    const std::vector<Blob>* blobs;
    without_gil([&] { blobs = &finder.find(ink, 1, min_area); });
    py::array_t<int> boxes({int(blobs->size()), 5});
    int* out = boxes.mutable_data();
    for (const Blob& blob : *blobs) {
      const Box box = bounds(blob);
      for (int value : {box.left, box.top, box.right - box.left, box.bottom - box.top, blob.cells})
        *out++ = value;
    }
    return boxes;
  });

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

  module.def("describe_texture", [](const Bytes& image, int columns, int rows, int threads) {
    const Gray frame = view(image);
    require(frame.width <= int64_t{columns} * kTextureBlock && columns <= kMaxSide &&
                frame.height <= int64_t{rows} * kTextureBlock && rows <= kMaxSide,
            "the blocks must cover the frame");
    Output texture(columns * kTextureChannels, rows), means(frame, kTextureCell);
    without_gil([&] { describe_texture(frame, texture.plane, means.plane, threads); });
    return py::make_tuple(texture.array, means.array);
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

  module.def(
      "settle_rivals",
      [](const std::vector<std::tuple<std::array<Point, 4>, std::string, double>>& found, double min_score) {
        std::vector<Candidate> candidates;
        for (const auto& [corners, kind, score] : found) {
          require(0 <= score && score <= 1, "a score is out of range");
          if (score >= min_score) candidates.push_back({{corners, kind == "linear", score}, 0, 0});
        }
        return to_list(settle_rivals(candidates, min_score, int(candidates.size())));
      });

  module.def("count_votes", [](const std::vector<std::tuple<Bytes, double, double>>& passes, float scale,
                               int zero, double min_score, int limit) {
    require(1e-4f < scale && scale < 1 && std::abs(zero) <= 128 && 0 <= min_score && limit >= 0,
            "a number is out of range");
    std::vector<Ballot> ballots;
    for (const auto& [votes, pixel_width, pixel_height] : passes) {
      ballots.push_back({view(votes), pixel_width, pixel_height});
      require(votes.shape(1) % (4 * kVoteLength) == 0, "expected four votes for each position");
      require(0 < pixel_width && pixel_width < 1e6 && 0 < pixel_height && pixel_height < 1e6,
              "the pixels' size is out of range");
    }
    std::vector<Region> regions;
    without_gil([&] { regions = count_votes(ballots, {scale, zero, min_score, limit}); });
    return to_list(regions);
  });
}
