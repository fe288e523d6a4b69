// Connected areas of a heat map, held as runs along its rows.
#pragma once

#include <vector>

#include "common/plane.h"

namespace edge {

struct Run {
  int y, begin, end;
};

struct Blob {
  const Run *first, *last;  // top to bottom
  int cells;

  const Run* begin() const { return first; }
  const Run* end() const { return last; }
};

// Finds the areas of cells that reach a threshold and share a side, leaving out those below `min_cells`.
// A result lasts until the next call, whose memory it is.
class BlobFinder {
 public:
  const std::vector<Blob>& find(Gray heat, std::uint8_t threshold, int min_cells);
  const std::vector<Blob>& find_within(const Blob& blob, Gray heat, std::uint8_t threshold, int min_cells);

 private:
  struct Tally {
    int runs, cells;
    Run* next;
  };

  void append_runs(Gray heat, Run span, std::uint8_t threshold);
  const std::vector<Blob>& group_runs(int min_cells);
  int root(int index);

  std::vector<Run> runs_, grouped_;
  std::vector<int> parents_;
  std::vector<Tally> tallies_;
  std::vector<Blob> blobs_;
};

struct Box {
  int left, top, right, bottom;
};

Box bounds(const Blob& blob);

}  // namespace edge
