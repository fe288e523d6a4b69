#include "locate/blobs.h"

#include "common/kernel.h"

namespace edge {

const std::vector<Blob>& BlobFinder::find(Gray heat, uint8_t threshold, int min_cells) {
  runs_.clear();
  for (int y = 0; y < heat.height; ++y) append_runs(heat, {y, 0, heat.width}, threshold);
  return group_runs(min_cells);
}

const std::vector<Blob>& BlobFinder::find_within(const Blob& blob, Gray heat, uint8_t threshold,
                                                 int min_cells) {
  runs_.clear();
  for (const Run& run : blob) append_runs(heat, run, threshold);
  return group_runs(min_cells);
}

// Stretches of hot or cold cells are passed 16 at a time.
void BlobFinder::append_runs(Gray heat, Run span, uint8_t threshold) {
  using Bytes = uint8_t __attribute__((vector_size(16)));
  using Halves = std::uint64_t __attribute__((vector_size(16)));
  const uint8_t* row = heat.row(span.y);
  const auto next = [&](int x, bool hot) {
    for (; x < span.end && x + 16 <= heat.width; x += 16) {
      const Halves above = Halves(load<Bytes>(row + x) >= threshold), found = hot ? above : ~above;
      if (found[0]) return x + __builtin_ctzll(found[0]) / 8;
      if (found[1]) return x + 8 + __builtin_ctzll(found[1]) / 8;
    }
    while (x < span.end && (row[x] >= threshold) != hot) ++x;
    return x;
  };
  for (int x = next(span.begin, true); x < span.end; x = next(runs_.back().end, true)) {
    runs_.push_back({span.y, x, std::min(next(x, false), span.end)});
  }
}

// Union-find, in which a run's parent always comes before it.
const std::vector<Blob>& BlobFinder::group_runs(int min_cells) {
  const int count = int(runs_.size());
  parents_.resize(count);
  for (int index = 0, above = 0; index < count; ++index) {
    const Run& run = runs_[index];
    parents_[index] = index;
    while (runs_[above].y < run.y - 1 || (runs_[above].y < run.y && runs_[above].end <= run.begin)) ++above;
    for (int other = above; runs_[other].y == run.y - 1 && runs_[other].begin < run.end; ++other) {
      const int a = root(index), b = root(other);
      parents_[std::max(a, b)] = std::min(a, b);
    }
  }

  tallies_.assign(count, Tally{});
  for (int index = 0; index < count; ++index) {
    Tally& tally = tallies_[parents_[index] = parents_[parents_[index]]];
    ++tally.runs, tally.cells += runs_[index].end - runs_[index].begin;
  }
  grouped_.resize(count);
  blobs_.clear();
  Run* free = grouped_.data();
  for (int index = 0; index < count; ++index) {
    Tally& tally = tallies_[parents_[index]];
    if (tally.cells < min_cells) continue;
    if (!tally.next) {
      blobs_.push_back({free, free + tally.runs, tally.cells});
      tally.next = free, free += tally.runs;
    }
    *tally.next++ = runs_[index];
  }
  return blobs_;
}

int BlobFinder::root(int index) {
  while (parents_[index] != index) index = parents_[index] = parents_[parents_[index]];
  return index;
}

Box bounds(const Blob& blob) {
  Box box{blob.first->begin, blob.first->y, blob.first->end, blob.last[-1].y + 1};
  for (const Run& run : blob)
    box.left = std::min(box.left, run.begin), box.right = std::max(box.right, run.end);
  return box;
}

}  // namespace edge
