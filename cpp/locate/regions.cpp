#include "locate/regions.h"

#include <cmath>
#include <mutex>
#include <tuple>

#include "common/kernel.h"
#include "locate/blobs.h"

namespace edge {
namespace {

constexpr double kSampledPixels = 3000;  // of a blob, for its direction
constexpr int kLeastSampledRows = 6;
constexpr double kTurnsOfBars = 24, kTurnsOfGrid = 6;  // as many as a short or blurred code shows

// Gradients added up with their angles doubled (bars) or taken four times (a grid), so that like edges agree.
struct Votes {
  int64_t cosine = 0, sine = 0, weight = 0;

  // 1 if all edges are parallel (or, for a grid, perpendicular), 0 if they lie every way.
  double agreement() const { return std::sqrt(double(cosine) * cosine + double(sine) * sine) / (weight + 1); }
};

namespace hot {

EDGE_KERNEL void vote(Gray frame, int y, int begin, int end, bool linear, Votes& votes) {
  constexpr int kBlock = 16;
  const uint8_t *above = frame.row(y - 1), *row = frame.row(y), *below = frame.row(y + 1);
  for (int start = begin; start < end; start += 16 * kBlock) {  // Longer sums would overflow.
    // Whole vectors, where the frame allows: a few pixels more cost less than a scalar remainder.
    const int count = std::min(round_up(std::min(end - start, 16 * kBlock), kBlock), frame.width - 1 - start);
    int32_t uu = 0, vv = 0, uv = 0;
    if (linear) {
      for (int x = start; x < start + count; ++x) {
        const Gradient gradient = scharr(above, row, below, x);
        const int16_t u = gradient.x >> 1, v = gradient.y >> 1;
        uu += u * u, vv += v * v, uv += u * v;
      }
    } else {
      for (int x = start; x < start + count; ++x) {
        const Gradient gradient = scharr(above, row, below, x);
        const int16_t gx = int16_t(gradient.x + 15) >> 5, gy = int16_t(gradient.y + 15) >> 5;
        const int16_t u = int16_t(gx * gx - gy * gy) >> 4, v = int16_t(gx * gy) >> 3;
        uu += u * u, vv += v * v, uv += u * v;
      }
    }
    votes.cosine += uu - vv, votes.sine += int64_t{2} * uv, votes.weight += int64_t{uu} + vv;
  }
}

}  // namespace hot

Votes collect_votes(Gray frame, const Blob& blob, const HeatMap& map, bool linear) {
  const double height = (blob.last[-1].y + 1 - blob.first->y) * map.cell_height;
  const double pixels = blob.cells * map.cell_width * map.cell_height;
  const double step = std::max(1.0, std::min(pixels / kSampledPixels, height / kLeastSampledRows));
  Votes votes;
  const Run* first = blob.first;
  for (double y = first->y * map.cell_height + step / 2; y < frame.height - 1; y += step) {
    const int cell_row = int(y / map.cell_height);
    while (first != blob.last && first->y < cell_row) ++first;
    if (first == blob.last) break;
    for (const Run* run = first; y >= 1 && run != blob.last && run->y == cell_row; ++run) {
      hot::vote(frame, int(y), std::max(1, int(run->begin * map.cell_width)),
                std::min(frame.width - 1, int(run->end * map.cell_width)), linear, votes);
    }
  }
  return votes;
}

struct Interval {
  double low, high;
};

// Where the blob lies along a direction: the rectangle of the same spread, which a thin spur hardly moves.
Interval extent(const Blob& blob, const HeatMap& map, double cosine, double sine) {
  const double per_column = cosine * map.cell_width, per_row = sine * map.cell_height;
  double sum = 0, squares = 0, low = HUGE_VAL, high = -HUGE_VAL;
  for (const Run& run : blob) {
    const double cells = run.end - run.begin, length = cells * per_column;
    const double middle = (run.begin + run.end) * 0.5 * per_column + (run.y + 0.5) * per_row;
    const double reach = (std::abs(length) + std::abs(per_row)) / 2;
    sum += cells * middle;
    squares += cells * (middle * middle + (length * length + per_row * per_row) * (1.0 / 12));
    low = std::min(low, middle - reach), high = std::max(high, middle + reach);
  }
  const double mean = sum / blob.cells;
  const double half = std::sqrt(3 * std::max(0.0, squares / blob.cells - mean * mean));
  return {std::max(low, mean - half), std::min(high, mean + half)};
}

struct Heat {
  int64_t sum = 0;
  uint8_t peak = 0;
};

Heat weigh(Gray map, const Blob& blob) {
  Heat heat;
  for (const Run& run : blob) {
    const uint8_t* row = map.row(run.y);
    uint32_t sum = 0;
    uint8_t peak = heat.peak;
    for (int x = run.begin; x < run.end; ++x) sum += row[x], peak = std::max(peak, row[x]);
    heat = {heat.sum + sum, peak};
  }
  return heat;
}

// How often the brightness turns between rising and falling along a line.
int count_turns(Gray frame, Point from, Point to) {
  constexpr int kMostSamples = 512, kLeastSwing = 8;
  const double dx = to[0] - from[0], dy = to[1] - from[1];
  const int count = std::min(int(std::max(std::abs(dx), std::abs(dy))) + 1, kMostSamples);
  uint8_t profile[kMostSamples], darkest = 255, brightest = 0;
  const float x = float(from[0]), y = float(from[1]), step_x = float(dx / count), step_y = float(dy / count);
  for (int index = 0; index < count; ++index) {
    profile[index] =
        frame.clamped_row(int(y + step_y * index))[std::clamp(int(x + step_x * index), 0, frame.width - 1)];
    darkest = std::min(darkest, profile[index]), brightest = std::max(brightest, profile[index]);
  }
  const int swing = std::max(kLeastSwing, (brightest - darkest) / 8);
  int turns = 0, sign = 1, extreme = profile[0];
  for (int index = 1; index < count; ++index) {
    const int gain = sign * (profile[index] - extreme);
    const bool turned = gain < -swing;
    extreme = gain > 0 || turned ? profile[index] : extreme;
    sign = turned ? -sign : sign, turns += turned;
  }
  return turns;
}

Point midpoint(Point a, Point b) { return {(a[0] + b[0]) / 2, (a[1] + b[1]) / 2}; }

// Its score is how much the frame looks like a code there, whatever the heat.
Region describe(Gray frame, const Blob& blob, const HeatMap& map) {
  const Votes bars = collect_votes(frame, blob, map, true);
  const bool linear = map.kind == Kind::kEither ? bars.agreement() > 0.6 : map.kind == Kind::kLinear;
  const Votes votes = linear ? bars : collect_votes(frame, blob, map, false);
  const double angle = std::atan2(double(votes.sine), double(votes.cosine)) / (linear ? 2 : 4);
  const double cosine = std::cos(angle), sine = std::sin(angle);
  const Interval across = extent(blob, map, cosine, sine), along = extent(blob, map, -sine, cosine);
  const auto hundredths = [](double value) { return std::rint(value * 100) / 100; };
  const auto corner = [&](double u, double v) {
    return Point{hundredths(u * cosine - v * sine), hundredths(u * sine + v * cosine)};
  };
  const std::array corners{corner(across.low, along.low), corner(across.high, along.low),
                           corner(across.high, along.high), corner(across.low, along.high)};

  // A map cannot tell bars from a few long edges, nor a grid from the corner of a box. Their number can.
  const int turns = count_turns(frame, midpoint(corners[0], corners[3]), midpoint(corners[1], corners[2]));
  const double enough = std::min(1.0, turns / (linear ? kTurnsOfBars : kTurnsOfGrid));
  const double likeness =
      linear ? bars.agreement() : std::sqrt(votes.agreement()) * std::min(1.0, 4 * (1 - bars.agreement()));
  return {corners, linear, likeness * enough * enough};
}

}  // namespace

const std::vector<Region>& find_regions(Gray frame, const std::vector<HeatMap>& maps, int limit,
                                        int threads) {
  struct Task {
    const Blob* blob;
    const HeatMap* map;
  };
  struct Memory {
    std::vector<BlobFinder> finders;
    std::vector<Task> tasks;
    std::vector<Region> regions;
  };
  thread_local Memory memory;
  std::vector<BlobFinder>& finders = memory.finders;  // Inside a task, `memory` would be that thread's own.
  std::vector<Task>& tasks = memory.tasks;
  std::vector<Region>& regions = memory.regions;
  finders.resize(std::max(finders.size(), maps.size()));
  tasks.clear(), regions.clear();
  std::mutex mutex;

  for_tasks(int(maps.size()), threads, [&](int index) {
    const HeatMap& map = maps[index];
    const auto& blobs = finders[index].find(map.heat, uint8_t(map.threshold), map.min_cells);
    const std::lock_guard lock(mutex);
    for (const Blob& blob : blobs) tasks.push_back({&blob, &map});
  });
  // The large ones first, so that the threads finish together.
  std::sort(tasks.begin(), tasks.end(), [](Task a, Task b) { return a.blob->cells > b.blob->cells; });

  for_tasks(int(tasks.size()), threads, [&](int index) {
    const Blob& blob = *tasks[index].blob;
    const HeatMap& map = *tasks[index].map;
    const auto consider = [&](const Blob& part, Heat heat) {
      const double promise = heat.sum / (255.0 * (part.cells + 2.0 * map.min_cells));  // hot and not tiny
      if (promise < map.min_score) return;
      Region region = describe(frame, part, map);
      region.score *= promise;
      if (region.score < map.min_score) return;
      const std::lock_guard lock(mutex);
      regions.push_back(region);
    };
    const Heat heat = weigh(map.heat, blob);
    const auto level = uint8_t(map.peak_ratio * heat.peak);
    if (level <= map.threshold) return consider(blob, heat);
    thread_local BlobFinder finder;
    for (const Blob& part : finder.find_within(blob, map.heat, level, map.min_cells)) {
      consider(part, weigh(map.heat, part));
    }
  });

  std::sort(regions.begin(), regions.end(), [](const Region& a, const Region& b) {
    return std::tie(b.score, a.corners, a.linear) < std::tie(a.score, b.corners, b.linear);
  });
  if (int(regions.size()) > limit) regions.resize(limit);
  return regions;
}

}  // namespace edge
