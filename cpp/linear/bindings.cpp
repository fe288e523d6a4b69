#include "common/binding.h"
#include "linear/bar_bend.h"
#include "linear/bar_edges.h"
#include "linear/bar_lean.h"
#include "linear/bar_row.h"
#include "linear/bar_slopes.h"
#include "linear/redrawing.h"

namespace edge {
namespace {

using Floats = py::array_t<float, py::array::c_style>;
constexpr int kMostEdges = 1024;  // Over a hundred characters.

std::vector<float> to_vector(const Floats& values, py::ssize_t least, py::ssize_t most) {
  require(values.ndim() == 1 && least <= values.size() && values.size() <= most,
          "a row's length is out of range");
  require(
      std::all_of(values.data(), values.data() + values.size(), [](float x) { return std::abs(x) < 1e6f; }),
      "a value is out of range");
  return {values.data(), values.data() + values.size()};
}

linear::Profile to_profile(const Floats& tones, const Floats& weights) {
  return {to_vector(tones, 2, kMaxSide), to_vector(weights, tones.size(), tones.size())};
}

// As in edge.ladder.linear.grammars.
using PlaceFields = std::tuple<std::vector<linear::Pattern>, std::vector<int>, bool, bool>;

linear::Grammar to_grammar(const std::vector<PlaceFields>& places) {
  require(places.size() >= 2, "a grammar needs two places");
  linear::Grammar grammar;
  for (const auto& [patterns, next, checked, unlisted] : places) {
    const auto is_pattern = [](const auto& each) {
      return !each.empty() && each.find_first_not_of("123456789wg") == each.npos;
    };
    require(!patterns.empty() && std::all_of(patterns.begin(), patterns.end(), is_pattern),
            "expected patterns");
    for (const int place : next) require(0 < place && place < int(places.size()), "no such place");
    grammar.places.push_back({patterns, next, checked, unlisted});
  }
  return grammar;
}

void bind_redrawing(py::module_& module) {
  using linear::Grammar, linear::Redrawing, linear::Search;
  py::class_<Redrawing>(module, "Redrawing")
      .def_readonly("grammar", &Redrawing::grammar)
      .def_readonly("backwards", &Redrawing::backwards)
      .def_readonly("patterns", &Redrawing::patterns)
      .def_readonly("odds", &Redrawing::odds)
      .def_readonly("flaws", &Redrawing::flaws)
      .def_readonly("jumps", &Redrawing::jumps)
      .def_readonly("checked", &Redrawing::checked)
      .def_readonly("bounds", &Redrawing::bounds)
      .def_readonly("papers", &Redrawing::papers)
      .def_readonly("contrasts", &Redrawing::contrasts)
      .def_readonly("module", &Redrawing::module)
      .def_readonly("first_module", &Redrawing::first_module)
      .def_readonly("last_module", &Redrawing::last_module)
      .def_readonly("blur", &Redrawing::blur)
      .def_readonly("unexplained", &Redrawing::unexplained)
      .def_readonly("misfit", &Redrawing::misfit)
      .def_readonly("noise", &Redrawing::noise)
      .def_property_readonly("edges",
                             [](const Redrawing& own) { return Floats(own.edges.size(), own.edges.data()); });

  py::class_<Grammar>(module, "Grammar")
      .def(py::init(&to_grammar))
      .def("redraw", [](const Grammar& grammar, const Floats& tones, const Floats& weights,
                        const Floats& edges, bool backwards, bool settled) {
        const linear::Profile profile = to_profile(tones, weights);
        const std::vector<float> rising = to_vector(edges, 4, kMaxSide);
        require(rising.size() % 2 == 0 && std::is_sorted(rising.begin(), rising.end()),
                "expected pairs of edges");
        std::optional<Redrawing> redrawing;
        if (rising.size() <= kMostEdges)
          without_gil([&] { redrawing = redraw_edges(grammar, profile, rising, backwards, settled); });
        return redrawing;
      });

  py::class_<linear::Ends>(module, "Ends")
      .def_readonly("start", &linear::Ends::start)
      .def_readonly("stop", &linear::Ends::stop);
  module.def("find_ends", [](const Floats& tones, float start, float stop) {
    require(0 <= start && start < stop && stop <= tones.size(), "the ends are out of range");
    return linear::find_ends(to_vector(tones, 2, kMaxSide), start, stop);
  });

  py::class_<Search>(module, "Search")
      .def(py::init<const std::vector<Grammar>&>())
      .def("find",
           [](const Search& search, const Floats& tones, const Floats& weights, const linear::Ends& ends) {
             const linear::Profile profile = to_profile(tones, weights);
             require(ends.stop <= tones.size(), "the ends are out of range");
             std::vector<Redrawing> redrawings;
             long work = 0;
             without_gil([&] { redrawings = redraw_likeliest(search, profile, ends, work); });
             return std::pair(redrawings, work);
           });
}

}  // namespace

void bind_linear(py::module_& module) {
  bind_redrawing(module);

  module.def("follow_bars", [](const Bytes& image) {
    const Gray rows = view(image);
    require(rows.width >= 2, "expected a strip");
    py::array_t<float> profile(rows.width);
    follow_bars(rows, profile.mutable_data());
    return profile;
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
}

}  // namespace edge
