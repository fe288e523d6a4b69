// Cells that agree form a group, and each of its sides is a line fitted to the votes of the cells near it.
#include "locate/votes.h"

#include <cmath>
#include <complex>

#include "common/kernel.h"
#include "locate/overlaps.h"

namespace edge {
namespace {

using Vector = std::complex<float>;
using Distances = Four;  // to the side ahead, and on clockwise

constexpr int kCell = 16;
constexpr float kNearest = 16, kUsual = 56;  // as in tools/training/localizers/tiny_targets.py
constexpr float kSight = 150;                // Beyond this a cell only knows that a side is far.
constexpr float kLeastBelief = 0.2f;

float dot(Vector a, Vector b) { return a.real() * b.real() + a.imag() * b.imag(); }
Vector quarter_turn(Vector a) { return {-a.imag(), a.real()}; }
Vector square(Vector a) { return {a.real() * a.real() - a.imag() * a.imag(), 2 * a.real() * a.imag()}; }
float length(Vector a) { return std::sqrt(dot(a, a)); }

// Half of a's angle, at length 1. Unlike trigonometric functions, this gives the same bits everywhere.
Vector half_turn(Vector a) {
  const Vector between = a + length(a);
  return length(between) > 1e-6f ? between / length(between) : Vector(0, 1);
}

template <typename Number>
Number exponential(Number x) {
  x = 1 + x / 16 + x * x / 512;
  return x *= x, x *= x, x *= x, x * x;
}

Distances around(float ahead, float right) { return Distances{ahead, right, -ahead, -right}; }
Distances next_sides(Distances d) { return Distances{d[1], d[2], d[3], d[0]}; }

struct Cell {
  Vector centre, turn2, turn4, shift, stretch;
  float belief, barred, matrix, size;
  bool taken;

  Distances distances(Vector ahead) const {
    const float longer = dot(stretch, square(ahead));
    const Distances logarithms = size + Distances{longer, -longer, longer, -longer} +
                                 around(dot(shift, ahead), dot(shift, quarter_turn(ahead)));
    return kUsual * exponential(lesser(greater(logarithms, four(-2)), four(1.5f))) - kNearest;
  }
};

// Side k lies at offset + slope × (the position along it), both measured from `origin`.
struct Shape {
  Vector origin, ahead;
  Distances offset, slope;

  Distances outward(Vector point) const {
    return around(dot(point - origin, ahead), dot(point - origin, quarter_turn(ahead)));
  }
  Distances distances(Vector point) const {
    const Distances position = outward(point);
    return offset + slope * next_sides(position) - position;
  }
  std::array<Vector, 4> corners() const {
    std::array<Vector, 4> result;
    Vector normal = ahead;
    for (int k = 0; k < 4; ++k, normal = quarter_turn(normal)) {
      const int next = (k + 1) % 4;
      const float out = (offset[k] + slope[k] * offset[next]) / (1 + slope[k] * slope[next]);
      result[(k + 2) % 4] = origin + normal * out + quarter_turn(normal) * (offset[next] - slope[next] * out);
    }
    return result;
  }
};

// A line for each side.
struct LineFits {
  Four weight{}, t{}, tt{}, v{}, tv{};

  void add(Four w, Four along, Four value) {
    weight += w, t += w * along, tt += w * along * along, v += w * value, tv += w * along * value;
  }
  // Votes that span less than about sqrt(stiffness) pixels cannot tilt a line.
  Four slopes(Four stiffness) const {
    const Four spread = greater(tt - t * t / weight, four(0)) + stiffness * weight;
    return lesser(greater((tv - t * v / weight) / spread, four(-0.6f)), four(0.6f));
  }
  Four offsets(Four slopes) const { return (v - slopes * t) / weight; }
};

// Whether two opinions of a code's extent around one cell overlap, in both directions.
bool agree(Distances a, Distances b) {
  const Four spare = lesser(lesser(a, b), four(kSight)) - 0.38f * lesser(greater(a, b), four(kSight));
  return (spare[0] + spare[2] >= 0) & (spare[1] + spare[3] >= 0);
}

class Count {
 public:
  Count(const VoteMap& map, const VoteRules& rules)
      : map_(map),
        columns_(map.votes.width / (2 * kVoteLength)),
        rows_(2 * map.votes.height),
        index_(std::size_t(columns_) * rows_, -1) {
    const float least = (std::log(kLeastBelief / (1 - kLeastBelief)) + 3) / 4 / rules.scale + rules.zero;
    for (int y = 0; y < rows_; ++y) {
      for (int x = 0; x < columns_; ++x) {
        const uint8_t* vote = map.votes.row(y / 2) + (x / 2 * 4 + y % 2 * 2 + x % 2) * kVoteLength;
        if (std::int8_t(vote[kCode]) < least) continue;
        const auto number = [&](int at) { return (std::int8_t(vote[at]) - rules.zero) * rules.scale; };
        const auto vector = [&](int at) { return Vector(number(at), number(at + 1)); };
        const float belief = 1 / (1 + exponential(std::max(3 - 4 * number(kCode), -8.f)));
        index_[std::size_t(y) * columns_ + x] = int(cells_.size());
        cells_.push_back({Vector(x + 0.5f, y + 0.5f) * float(kCell), vector(kTurn2), vector(kTurn4),
                          vector(kShift), vector(kStretch), belief, number(kBarred), number(kMatrix),
                          number(kSize), false});
      }
    }
  }

  void add_candidates(int pass, double min_score, std::vector<Candidate>& candidates) {
    const auto merit = [](const Cell* cell) { return cell->belief + 0.1f * cell->size; };  // sure and central
    std::vector<std::pair<float, Cell*>> seeds;
    for (Cell& cell : cells_) {
      if (cell.belief >= min_score) seeds.emplace_back(merit(&cell), &cell);
    }
    // A heap, since the first few seeds take most of the others.
    std::make_heap(seeds.begin(), seeds.end());
    for (std::size_t skipped = 0; !seeds.empty();) {
      std::pop_heap(seeds.begin(), seeds.end());
      Cell* seed = seeds.back().second;
      seeds.pop_back();
      if (seed->taken) {
        if (16 * ++skipped < seeds.size()) continue;
        const auto is_taken = [](const auto& each) { return each.second->taken; };
        seeds.erase(std::remove_if(seeds.begin(), seeds.end(), is_taken), seeds.end());
        std::make_heap(seeds.begin(), seeds.end());
        skipped = 0;
        continue;
      }
      const Candidate candidate = gather(*seed, pass);
      if (candidate.region.score >= min_score) candidates.push_back(candidate);
    }
  }

 private:
  Candidate gather(Cell& seed, int pass) {
    members_ = {&seed};
    Shape shape{seed.centre, heading(), {}, {}};
    shape.offset = seed.distances(shape.ahead);
    // A long code is followed to its ends, about 100 pixels a round.
    for (int round = 0; round < 100; ++round) {
      const std::size_t before = members_.size();
      enlist(shape);
      if (members_.empty()) members_ = {&seed};
      shape = fit(shape);
      if (members_.size() <= before + before / 50 && (round > 0 || before == 1)) break;
    }
    seed.taken = true;
    for (Cell* cell : members_) cell->taken = true;
    return describe(shape, pass);
  }

  template <typename Value>
  Value total(Value Cell::* field) const {
    Value sum{};
    for (const Cell* cell : members_) sum += cell->*field * cell->belief;
    return sum;
  }

  Vector heading() {
    barred_ = total(&Cell::barred) > 0;
    return half_turn(barred_ ? total(&Cell::turn2) : half_turn(total(&Cell::turn4)));
  }

  void enlist(const Shape& shape) {
    members_.clear();
    Vector least(1e9f, 1e9f), most = -least;
    for (const Vector corner : shape.corners()) {
      least = {std::min(least.real(), corner.real()), std::min(least.imag(), corner.imag())};
      most = {std::max(most.real(), corner.real()), std::max(most.imag(), corner.imag())};
    }
    const auto cell_at = [](float pixel, int count) {
      return int(std::clamp(pixel / kCell, 0.f, count - 1.f));
    };
    const int left = cell_at(least.real() - kCell, columns_), right = cell_at(most.real() + kCell, columns_);
    const Vector turn2 = square(shape.ahead);
    for (int y = cell_at(least.imag() - kCell, rows_); y <= cell_at(most.imag() + kCell, rows_); ++y) {
      for (int x = left; x <= right; ++x) {
        const int index = index_[std::size_t(y) * columns_ + x];
        if (index < 0 || cells_[index].taken) continue;
        Cell& cell = cells_[index];
        if (barred_ && cell.barred > 0 && dot(cell.turn2, turn2) < 0.5f * length(cell.turn2)) continue;
        const Distances expected = shape.distances(cell.centre);
        if (std::min({expected[0], expected[1], expected[2], expected[3]}) < -1.2f * kCell) continue;
        if (agree(expected, cell.distances(shape.ahead))) members_.push_back(&cell);
      }
    }
  }

  Shape fit(const Shape& last) {
    Shape shape{last.origin, heading(), {}, {}};
    int turns = 0;  // from the last shape's first side to this one's
    for (Vector a = last.ahead; turns < 3 && dot(a, shape.ahead) < 0.7f; a = quarter_turn(a)) ++turns;
    LineFits lines;
    for (const Cell* cell : members_) {
      const Distances voted = cell->distances(shape.ahead), position = shape.outward(cell->centre);
      Distances expected = last.distances(cell->centre);
      for (int turn = 0; turn < turns; ++turn) expected = next_sides(expected);
      const Four doubt = (voted + 24) * (voted + 24) * (greater(expected, -expected) + 24);
      lines.add(cell->belief * cell->belief / doubt, next_sides(position), position + voted);
    }
    shape.slope = lines.slopes(barred_ ? Four{800, 80, 800, 80} : four(80));
    shape.offset = lines.offsets(shape.slope);
    return shape;
  }

  Candidate describe(const Shape& shape, int pass) const {
    const auto corners = shape.corners();
    Candidate candidate{{{}, total(&Cell::matrix) < 0, 0}, pass, 0};
    float shortest = 1e9f, area = 0, beliefs = 0;
    for (int k = 0; k < 4; ++k) {
      const Vector side = corners[(k + 1) % 4] - corners[k],
                   next = corners[(k + 2) % 4] - corners[(k + 1) % 4];
      if (dot(quarter_turn(side), next) < 1) return candidate;  // not convex
      shortest = std::min(shortest, length(side)), area += dot(quarter_turn(side), next) / 4;
      candidate.region.corners[k] = {corners[k].real() * map_.pixel_width,
                                     corners[k].imag() * map_.pixel_height};
    }
    for (const Cell* cell : members_) beliefs += cell->belief * cell->belief;
    const float cover = std::min(1.f, members_.size() * kCell * kCell / (0.9f * area));
    float cubes = 0;
    for (const Cell* cell : members_) cubes += cell->belief * cell->belief * cell->belief;
    candidate.region.score = cubes / beliefs * std::sqrt(cover);
    candidate.shortest_side = shortest;
    return candidate;
  }

  const VoteMap& map_;
  int columns_, rows_;
  std::vector<int> index_;  // of each position's cell, or -1
  std::vector<Cell> cells_;
  std::vector<Cell*> members_;
  bool barred_ = false;
};

}  // namespace

std::vector<Region> count_votes(const std::vector<VoteMap>& maps, const VoteRules& rules) {
  std::vector<Candidate> candidates;
  for (std::size_t pass = 0; pass < maps.size(); ++pass) {
    Count(maps[pass], rules).add_candidates(int(pass), std::clamp(rules.min_score, 0.01, 0.3), candidates);
  }
  return suppress_overlaps(std::move(candidates), rules.min_score, rules.piece_score, rules.limit);
}

}  // namespace edge
