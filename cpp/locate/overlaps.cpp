#include "locate/overlaps.h"

#include <cmath>
#include <cstdint>

namespace edge {
namespace {

// Sizes are short sides in the pixels that a pass saw. Leads are differences between scores.
constexpr double kSight = 260;       // Pixels; beyond it, the network does not see a code's sides at once.
constexpr double kWellSeen = 110;    // Pixels; a smaller code is seen better by a finer pass.
constexpr double kLeastLinear = 14;  // Pixels; a coarse pass takes lower stripes for codes too easily,
constexpr double kLeastMatrix = 36;  // and smaller blots.
constexpr double kClearLead = 0.08;  // A whole must lead by this to replace a part that may be a code itself.
constexpr double kSlightLag = -0.15;  // It may lag by this if the part is too large to be seen whole.
constexpr double kOverlapping = 0.5;  // Of a region's area; with less in common, both stay.
constexpr double kContained = 0.68;   // Of a region's area; with more inside another, it is a part of that.
constexpr double kTubeScore = 0.55;   // The finder patterns and dots of one large code mostly score less.
constexpr int kTubesASide = 4;        // At least, in a rack that passes for one code.

// A pass is trusted less with codes that it sees as very large, or as small when a finer pass has run.
double merit_of(const Candidate& candidate) {
  const double large = std::clamp((candidate.shortest_side - kSight) / (1.5 * kSight), 0., 0.5);
  const double small =
      candidate.pass ? std::clamp((1 - candidate.shortest_side / kWellSeen) / 2, 0., 0.3) : 0;
  return candidate.region.score * (1 - large - small);
}

struct Ranked : Candidate {
  Point least, most;
  double merit;

  explicit Ranked(const Candidate& candidate) : Candidate(candidate), merit(merit_of(candidate)) {
    const auto& [a, b, c, d] = region.corners;
    for (int axis = 0; axis < 2; ++axis) {
      least[axis] = std::min({a[axis], b[axis], c[axis], d[axis]});
      most[axis] = std::max({a[axis], b[axis], c[axis], d[axis]});
    }
  }
};

bool contains(const Region& region, Point point) {
  for (int k = 0; k < 4; ++k) {
    const Point &a = region.corners[k], &b = region.corners[(k + 1) % 4];
    if ((b[0] - a[0]) * (point[1] - a[1]) < (b[1] - a[1]) * (point[0] - a[0])) return false;
  }
  return true;
}

// How much of `part` lies in `whole`, judged by a grid of points.
double share_inside(const Region& part, const Region& whole) {
  constexpr int kAcross = 9, kDown = 5;
  const auto between = [](Point a, Point b, double t) {
    return Point{a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])};
  };
  int inside = 0;
  for (int x = 0; x < kAcross; ++x) {
    const Point top = between(part.corners[0], part.corners[1], (x + 0.5) / kAcross);
    const Point bottom = between(part.corners[3], part.corners[2], (x + 0.5) / kAcross);
    for (int y = 0; y < kDown; ++y) inside += contains(whole, between(top, bottom, (y + 0.5) / kDown));
  }
  return double(inside) / (kAcross * kDown);
}

bool apart(const Ranked& a, const Ranked& b, double gap = 0) {
  return std::max({a.least[0] - b.most[0], b.least[0] - a.most[0], a.least[1] - b.most[1],
                   b.least[1] - a.most[1]}) > gap;
}

// Whether `part`, which lies in `whole`, is only the clearest piece of that code, and no code of its own.
bool is_whole_of(const Ranked& whole, const Ranked& part) {
  const double lead = whole.region.score - part.region.score;
  const double height = whole.shortest_side * std::pow(4, whole.pass - part.pass);
  // From afar, two linear codes in a row look like one, but a taller one.
  const bool is_alike = whole.region.linear == part.region.linear &&
                        (!whole.region.linear || height < 1.3 * part.shortest_side);
  return lead > (is_alike && part.shortest_side > kWellSeen ? kSlightLag : kClearLead);
}

// From afar, a rack of small codes looks like one code of dots, and so does a code on a screen from near.
// Only reading can tell, so such a whole and its parts all stay.
bool may_be_a_rack(const Ranked& whole, const std::vector<Ranked>& all) {
  const auto is_tube = [&](const Ranked& each) {
    return !each.region.linear && each.region.score > kTubeScore &&
           kTubesASide * (each.most[0] - each.least[0]) < whole.most[0] - whole.least[0] &&
           contains(whole.region, each.region.corners[0]);
  };
  return std::count_if(all.begin(), all.end(), is_tube) >= kTubesASide * kTubesASide;
}

void turn_about(Region& region) {
  std::rotate(region.corners.begin(), region.corners.begin() + 2, region.corners.end());
}

// Lengthens a linear region by another that carries on from its end, with less than a quiet zone between.
bool extend(Region& region, Region next, double widest_gap) {
  auto &ours = region.corners, &theirs = next.corners;
  const Point axis{ours[1][0] - ours[0][0] + ours[2][0] - ours[3][0],
                   ours[1][1] - ours[0][1] + ours[2][1] - ours[3][1]};
  const double length = std::sqrt(axis[0] * axis[0] + axis[1] * axis[1]);
  const auto along = [&](Point p) { return (p[0] * axis[0] + p[1] * axis[1]) / length; };
  const auto down = [&](Point p) { return (p[1] * axis[0] - p[0] * axis[1]) / length; };
  if (along(theirs[1]) < along(theirs[0])) turn_about(next);
  const double height = down(ours[2]) - down(ours[1]), added = along(theirs[1]) - along(ours[1]);
  const double gap = (along(theirs[0]) + along(theirs[3]) - along(ours[1]) - along(ours[2])) / 2;
  const double step = std::abs(down(theirs[0]) - down(ours[1])) + std::abs(down(theirs[3]) - down(ours[2]));
  const double bend = std::abs(down(theirs[1]) - down(theirs[0])) / (along(theirs[1]) - along(theirs[0]));
  if (!(gap < std::min(widest_gap, 0.4 * height) && gap > -length / 3 && added > widest_gap &&
        step < 0.6 * height && bend < 0.15))
    return false;
  ours[1] = theirs[1], ours[2] = theirs[2];
  return true;
}

// A wide space or a glint can make the cells of a long code see an end where there is none.
void join_pieces(std::vector<Ranked>& ranked, double piece_score) {
  const auto is_piece = [&](const Ranked& each) {
    return each.region.linear && each.region.score > piece_score;
  };
  for (std::size_t first = 0; first < ranked.size(); ++first) {
    const double widest_gap = 10 * std::pow(4, ranked[first].pass);
    for (std::size_t second = first + 1; second < ranked.size() && is_piece(ranked[first]); ++second) {
      const Ranked& other = ranked[second];
      if (!is_piece(other) || other.pass != ranked[first].pass || apart(ranked[first], other, widest_gap))
        continue;
      Candidate whole = ranked[first];
      if (!extend(whole.region, other.region, widest_gap)) {
        turn_about(whole.region);
        if (!extend(whole.region, other.region, widest_gap)) continue;
      }
      ranked[first] = Ranked(whole);
      ranked.erase(ranked.begin() + std::ptrdiff_t(second));
      second = first;
    }
  }
}

}  // namespace

std::vector<Region> suppress_overlaps(std::vector<Candidate> candidates, double min_score, double piece_score,
                                      int limit) {
  std::vector<Ranked> ranked;
  for (const Candidate& candidate : candidates) {
    if (candidate.pass && candidate.shortest_side < (candidate.region.linear ? kLeastLinear : kLeastMatrix))
      continue;
    ranked.emplace_back(candidate);
  }
  std::stable_sort(ranked.begin(), ranked.end(), [](auto& a, auto& b) { return a.merit > b.merit; });
  ranked.erase(ranked.begin() + std::min<std::ptrdiff_t>(ranked.size(), std::int64_t{3} * limit),
               ranked.end());
  join_pieces(ranked, piece_score);

  std::vector<Ranked> kept, racks;
  for (Ranked& next : ranked) {
    if (may_be_a_rack(next, ranked)) {
      racks.push_back(next);
      continue;
    }
    std::vector<std::size_t> parts;  // of `next`, among those kept
    bool beaten = false;
    for (std::size_t index = 0; index < kept.size() && !beaten; ++index) {
      Ranked& other = kept[index];
      if (apart(next, other)) continue;
      const double covered = share_inside(next.region, other.region);
      const double covers = share_inside(other.region, next.region);
      if (std::max(covered, covers) < kOverlapping) continue;
      // A square that has replaced its best piece also replaces the lesser ones beside that.
      const bool replaces =
          (!parts.empty() && !next.region.linear && kept[parts[0]].shortest_side > kWellSeen) ||
          is_whole_of(next, other);
      beaten = covers < kContained || covered > kContained || !replaces;
      if (beaten && std::min(covered, covers) > kOverlapping) {
        other.region.score = std::max(other.region.score, next.region.score);
      }
      parts.push_back(index);
    }
    if (beaten) continue;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      next.region.score = std::max(next.region.score, kept[*part].region.score);
      kept.erase(kept.begin() + std::ptrdiff_t(*part));
    }
    kept.push_back(next);
  }

  kept.insert(kept.end(), racks.begin(), racks.end());
  std::vector<Region> regions;
  for (const Ranked& next : kept) {
    if (next.region.score >= min_score) regions.push_back(next.region);
  }
  std::stable_sort(regions.begin(), regions.end(), [](auto& a, auto& b) { return a.score > b.score; });
  regions.resize(std::min(regions.size(), std::size_t(limit)));
  return regions;
}

}  // namespace edge
