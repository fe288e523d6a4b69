#include "fusion/scatter.h"

namespace edge {

void scatter(Gray picture, Affine a, Tones trust, Plane<float> tones, Plane<float> weights) {
  const int span = tones.width / trust.width;
  for (int row = 0; row < picture.height; ++row) {
    for (int column = 0; column < picture.width; ++column) {
      const float x = a[0] * column + a[1] * row + a[2] + 0.5f, y = a[3] * column + a[4] * row + a[5] + 0.5f;
      if (!(x >= 0 && y >= 0 && x < tones.width && y < tones.height)) continue;
      const float weight = trust.row(int(y) / span)[int(x) / span];
      if (!(weight > 0)) continue;
      float &tone = tones.row(int(y))[int(x)], &total = weights.row(int(y))[int(x)];
      total += weight;
      tone += (picture.row(row)[column] - tone) * (weight / total);
    }
  }
}

}  // namespace edge
