#include "published/lbp.h"

#include "common/kernel.h"

namespace edge {
namespace {

constexpr uint8_t kMargin = 3;  // Without it, the codes of a flat area would be its noise.

namespace hot {

EDGE_KERNEL void lbp_row(const uint8_t* above, const uint8_t* row, const uint8_t* below, int width,
                         int distance, uint8_t* __restrict codes) {
  for_each_in_blocks(distance, width - distance, [=](int x) {
    const uint8_t centre = uint8_t(std::min<uint8_t>(row[x], 255 - kMargin) + kMargin);
    const auto bit = [centre](uint8_t value, uint8_t mask) { return uint8_t(value > centre ? mask : 0); };
    codes[x] = bit(above[x - distance], 1) | bit(above[x], 2) | bit(above[x + distance], 4) |
               bit(row[x + distance], 8) | bit(below[x + distance], 16) | bit(below[x], 32) |
               bit(below[x - distance], 64) | bit(row[x - distance], 128);
  });
}

}  // namespace hot
}  // namespace

void lbp_codes(Gray means, int distance, GrayOut codes) {
  for (int y = 0; y < means.height; ++y) {
    std::memset(codes.row(y), 0, means.width);
    if (y < distance || y >= means.height - distance) continue;
    hot::lbp_row(means.row(y - distance), means.row(y), means.row(y + distance), means.width, distance,
                 codes.row(y));
  }
}

std::vector<std::array<int, 2>> run_cascade(Gray planes, int height, int window, int stride,
                                            const Cascade& cascade) {
  struct Candidate {
    int32_t x, sum;
  };
  std::vector<Candidate> alive(planes.width / stride + 1);
  std::vector<std::array<int, 2>> passed;
  for (int y = 0; y + window <= height; y += stride) {
    int count = 0;
    for (int x = 0; x + window <= planes.width; x += stride) alive[count++] = {x, 0};
    // A row's windows take each feature together, so that dropping one is no branch to mispredict.
    for (int feature = 0; feature < cascade.features && count; ++feature) {
      const int32_t* place = cascade.places + 3 * feature;
      const uint8_t* codes = planes.row(place[0] * height + y + place[1]) + place[2];
      const int16_t* votes = cascade.votes + 256 * feature;
      const int32_t threshold = cascade.thresholds[feature];
      int kept = 0;
      for (int index = 0; index < count; ++index) {
        const Candidate next{alive[index].x, alive[index].sum + votes[codes[alive[index].x]]};
        alive[kept] = next;
        kept += next.sum >= threshold;
      }
      count = kept;
    }
    for (int index = 0; index < count; ++index) passed.push_back({alive[index].x, y});
  }
  return passed;
}

}  // namespace edge
