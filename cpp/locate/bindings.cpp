#include "common/binding.h"
#include "locate/blobs.h"
#include "locate/overlaps.h"
#include "locate/regions.h"
#include "locate/texture.h"
#include "locate/votes.h"

namespace edge {
namespace {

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

}  // namespace

void bind_locate(py::module_& module) {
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

  module.def("describe_texture", [](const Bytes& image, int columns, int rows, int threads) {
    const Gray frame = view(image);
    require(frame.width <= int64_t{columns} * kTextureBlock && columns <= kMaxSide &&
                frame.height <= int64_t{rows} * kTextureBlock && rows <= kMaxSide,
            "the blocks must cover the frame");
    Output texture(columns * kTextureChannels, rows), means(frame, kTextureCell);
    without_gil([&] { describe_texture(frame, texture.plane, means.plane, threads); });
    return py::make_tuple(texture.array, means.array);
  });

  module.def("suppress_overlaps",
             [](const std::vector<std::tuple<std::array<Point, 4>, std::string, double>>& found,
                double min_score, double piece_score) {
               std::vector<Candidate> candidates;
               for (const auto& [corners, kind, score] : found) {
                 require(0 <= score && score <= 1, "a score is out of range");
                 if (score >= min_score) candidates.push_back({{corners, kind == "linear", score}, 0, 0});
               }
               return to_list(suppress_overlaps(candidates, min_score, piece_score, int(candidates.size())));
             });

  module.def("count_votes", [](const std::vector<std::tuple<Bytes, double, double>>& passes, float scale,
                               int zero, double min_score, double piece_score, int limit) {
    require(1e-4f < scale && scale < 1 && std::abs(zero) <= 128 && 0 <= min_score && limit >= 0,
            "a number is out of range");
    std::vector<VoteMap> maps;
    for (const auto& [votes, pixel_width, pixel_height] : passes) {
      maps.push_back({view(votes), pixel_width, pixel_height});
      require(votes.shape(1) % (4 * kVoteLength) == 0, "expected four votes for each position");
      require(0 < pixel_width && pixel_width < 1e6 && 0 < pixel_height && pixel_height < 1e6,
              "the pixels' size is out of range");
    }
    std::vector<Region> regions;
    without_gil([&] { regions = count_votes(maps, {scale, zero, min_score, piece_score, limit}); });
    return to_list(regions);
  });
}

}  // namespace edge
