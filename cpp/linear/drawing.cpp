#include "linear/drawing.h"

#include <cmath>
#include <numeric>

#include "common/kernel.h"

namespace edge::linear {
namespace {

constexpr int kReach = Drawing::kReach, kRings = Drawing::kRings, kShared = Drawing::kSharedCount;
constexpr int kRingEnds[kRings + 1] = {1, 2, 4, 6, 8, 10, kReach + 1};
constexpr int kEach = 3;                       // Unknowns at each bound.
constexpr int kColumns = 2 * kEach + kShared;  // Unknowns that one sample depends on.
constexpr float kQuietModules = 4;             // Drawn beyond each end, to show the paper's tone.
constexpr float kSamplesAlike = 4;             // Neighbouring residuals that are as good as one.
constexpr float kLeastMisfit = 1e-5f;          // Of the contrast squared: rounding to gray levels.
constexpr float kNegligibleMisfit = 0.002f;    // The same, for what is not worth another round.
constexpr float kSharp = 0.4f;                 // Modules of blur, below which a code counts as no sharper.
constexpr float kSettled = 0.08f;              // The share of the misfit that a round must still remove.

// How far each unknown usually strays, as a standard deviation.
constexpr float kModuleChange = 0.02f;  // Share of the module, from one character to the next.
constexpr float kToneChange = 0.08f;    // Share of the contrast, from one character to the next.
constexpr float kToneBend = 0.015f;     // The change of that change.
constexpr float kRingStray = 0.15f;     // Share of the kernel.
constexpr float kSpreadStray = 0.3f;    // Modules.
constexpr float kWidthStray = 0.5f;     // Modules, of wide elements and gaps.
constexpr float kGammaStray = 0.3f;     // An sRGB camera gives about -0.4.

namespace hot {

// `values` has kReach more samples at each end.
EDGE_KERNEL void convolve(const float* values, const float* kernel, int length, float* __restrict out) {
  for (int x = 0; x < length; ++x) {
    float sum = kernel[0] * values[x + kReach];
    for (int lag = 1; lag <= kReach; ++lag)
      sum += kernel[lag] * (values[x + kReach - lag] + values[x + kReach + lag]);
    out[x] = sum;
  }
}

// What moving the kernel's weight from its middle into a ring does.
EDGE_KERNEL void ring_slopes(const float* values, int ring, int length, float* __restrict out) {
  const float share = 0.5f / (kRingEnds[ring + 1] - kRingEnds[ring]);
  for (int x = 0; x < length; ++x) out[x] = -values[x + kReach];
  for (int lag = kRingEnds[ring]; lag < kRingEnds[ring + 1]; ++lag)
    for (int x = 0; x < length; ++x) out[x] += share * (values[x + kReach - lag] + values[x + kReach + lag]);
}

// Each row holds a sample's slopes. `sums` gets their products, and in its last row those with the residual.
EDGE_KERNEL void add_products(const float* rows, const float* residual, const float* weights, int count,
                              float* __restrict sums) {
  using Eight = float __attribute__((vector_size(32), aligned(4)));
  static_assert(kColumns == 16);
  for (int one = 0; one <= kColumns; ++one) {
    Eight low{}, high{};
    for (int x = 0; x < count; ++x) {
      const float* row = rows + x * kColumns;
      const float factor = weights[x] * (one < kColumns ? row[one] : residual[x]);
      low += factor * *reinterpret_cast<const Eight*>(row);
      high += factor * *reinterpret_cast<const Eight*>(row + 8);
    }
    for (int other = 0; other < 8; ++other)
      sums[one * kColumns + other] = low[other], sums[one * kColumns + other + 8] = high[other];
  }
}

}  // namespace hot

// Normal equations in which each bound touches only its neighbours, and the shared unknowns come last.
class Equations {
 public:
  explicit Equations(int local) : local_(local), size_(local + kShared), right_(size_) {
    thread_local Scratch<double> memory;
    matrix_ = memory.get(std::size_t(size_) * size_);
    for (int row = 0; row < size_; ++row) std::fill(&at(row, first(row)), &at(row, row) + 1, 0);
  }

  void add(int row, int column, double value) { at(row, column) += value; }
  void pull(int row, double value) { right_[row] += value; }

  // The belief that a sum over unknowns `kEach` apart, now `value`, is within `stray` of zero. A belief that
  // is far off counts less, as at a fold or a shadow's edge.
  template <int count>
  void expect_zero(int first_row, const float (&factors)[count], float value, float stray) {
    const double weight = 1 / (stray * stray + value * value / 4);
    for (int one = 0; one < count; ++one) {
      pull(first_row + kEach * one, -weight * factors[one] * value);
      for (int other = 0; other <= one; ++other)
        add(first_row + kEach * one, first_row + kEach * other, weight * factors[one] * factors[other]);
    }
  }

  // By Cholesky's method.
  const std::vector<double>& solve() {
    for (int row = 0; row < size_; ++row) {
      for (int column = first(row); column <= row; ++column) {
        double sum = at(row, column);
        for (int k = std::max(first(row), first(column)); k < column; ++k) sum -= at(row, k) * at(column, k);
        at(row, column) = column < row ? sum * at(column, column) : 1 / std::sqrt(std::max(sum, 0.) + 1e-2);
      }
      for (int k = first(row); k < row; ++k) right_[row] -= at(row, k) * right_[k];
      right_[row] *= at(row, row);
    }
    for (int row = size_ - 1; row >= 0; --row) {
      right_[row] *= at(row, row);
      for (int k = first(row); k < row; ++k) right_[k] -= at(row, k) * right_[row];
    }
    return right_;
  }

 private:
  double& at(int row, int column) { return matrix_[std::size_t(row) * size_ + column]; }
  int first(int row) const { return row < local_ ? std::max(0, row - 2 * kEach) : 0; }

  int local_, size_;
  double* matrix_;
  std::vector<double> right_;
};

// Each new sample is the mean of what it covers. Beyond the ends there are zeros.
std::vector<float> resample(const std::vector<float>& values, float origin, float step, int length) {
  const int size = values.size();
  std::vector<double> sums(size + 1);
  for (int x = 0; x < size; ++x) sums[x + 1] = sums[x] + values[x];
  const auto sum_to = [&](float position) {
    position = std::clamp(position, 0.f, float(size));
    const int whole = std::min(int(position), size - 1);
    return sums[whole] + double(position - whole) * values[whole];
  };
  std::vector<float> out(length);
  for (int x = 0; x < length; ++x)
    out[x] = (sum_to(origin + (x + 1) * step) - sum_to(origin + x * step)) / step;
  return out;
}

float limited(double change, float most) { return change > -most ? std::min(float(change), most) : -most; }

}  // namespace

float median(std::vector<float> values) {
  const auto middle = values.begin() + values.size() / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Drawing::Drawing(const Profile& profile, const Candidate& candidate) : characters(candidate.characters) {
  float modules = 0;
  for (const Character& character : characters) modules += candidate.widths.of(character.pattern);
  const float span = std::max(candidate.bounds.back() - candidate.bounds.front(), 1.f);
  const float margin = (kQuietModules + 2) * kSamplesAModule;
  step = span / modules / kSamplesAModule;
  origin = candidate.bounds.front() - margin * step;
  const int size = int(modules * kSamplesAModule + 2 * margin);
  tones = resample(profile.tones, origin, step, size);
  weights = resample(profile.weights, origin, step, size);
  for (float& weight : weights) weight = weight < 0.99f ? 0 : 1;  // Or it mixes in what is no evidence.
  for (const float bound : candidate.bounds) bounds.push_back({(bound - origin) / step, 1, 1});

  const float deviation = candidate.blur * kSamplesAModule;
  const auto share_within = [&](int lag) { return std::erf((lag - 0.5f) / (std::sqrt(2.f) * deviation)); };
  for (int ring = 0; ring < kRings; ++ring)
    shared[ring] = share_within(kRingEnds[ring + 1]) - share_within(kRingEnds[ring]);
  shared[kWide] = candidate.widths.wide, shared[kGap] = candidate.widths.gap;
  expected_ = shared;
  shared[kSpread] = candidate.spread;

  // A straight line through tone against ink gives the first paper and depth.
  draw();
  double total = 1e-6, inks = 0, squares = 0, seen = 0, products = 0;
  for (int x = first_sample(0); x < first_sample(count()); ++x) {
    const double weight = weights[x], amount = blurred[x];
    total += weight, inks += weight * amount, squares += weight * amount * amount;
    seen += weight * tones[x], products += weight * amount * tones[x];
  }
  unit = std::max((inks * seen / total - products) / (squares - inks * inks / total + 1e-6), 1.);
  for (float& tone : tones) tone /= unit;
  for (Bound& bound : bounds) bound.paper = (seen / unit + inks) / total;
  draw();
}

float Drawing::module(int index) const {
  return (bounds[index + 1].position - bounds[index].position) / widths().of(characters[index].pattern);
}

int Drawing::first_sample(int index) const {
  const float quiet = kQuietModules * kSamplesAModule;
  const float position = index < 0         ? bounds.front().position - quiet
                         : index > count() ? bounds.back().position + quiet
                                           : bounds[index].position;
  return int(std::clamp(position + 0.5f, 0.f, float(length())));
}

float Drawing::blur() const {
  // From the share of its contrast that a pattern of four modules keeps, since tails would rule the variance.
  constexpr float kFrequency = 2 * 3.14159265f / 8;  // Radians a module: bars and spaces of four modules.
  float kept = kernel[0];
  for (int lag = 1; lag <= kReach; ++lag)
    kept += 2 * kernel[lag] * std::cos(kFrequency * lag / kSamplesAModule);
  return std::sqrt(-2 * std::log(std::clamp(kept, 0.01f, 1.f))) / kFrequency;
}

void Drawing::draw() {
  const int size = length();
  kernel[0] = 1 - std::accumulate(shared.begin(), shared.begin() + kRings, 0.f);
  for (int ring = 0; ring < kRings; ++ring)
    for (int lag = kRingEnds[ring]; lag < kRingEnds[ring + 1]; ++lag)
      kernel[lag] = shared[ring] / (2 * (kRingEnds[ring + 1] - kRingEnds[ring]));

  ink.assign(size + 2 * kReach, 0);
  const auto add_edge = [&](float position, float sign) {
    position = std::clamp(position, 0.f, float(size)) + kReach;
    const int whole = int(position);
    ink[whole] += sign * (1 - (position - whole)), ink[whole + 1] += sign * (position - whole);
  };
  add_edge(bounds[0].position - shared[kSpread] * kSamplesAModule / 2, 1);
  for (int index = 0, elements = 0; index < count(); elements += characters[index++].pattern.size())
    visit_edges(index, characters[index].pattern, elements % 2 == 0, add_edge);
  std::partial_sum(ink.begin(), ink.end(), ink.begin());
  blurred.resize(size), paper.resize(size), depth.resize(size), residual.resize(size);
  hot::convolve(ink.data(), kernel.data(), size, blurred.data());

  for (int index = 0, x = 0; index < count(); ++index) {
    const Bound &left = bounds[index], &right = bounds[index + 1];
    const float scale = 1 / std::max(right.position - left.position, 1.f);
    for (const int end = index + 1 < count() ? first_sample(index + 1) : size; x < end; ++x) {
      const float along = std::clamp((x + 0.5f - left.position) * scale, 0.f, 1.f);
      paper[x] = left.paper + along * (right.paper - left.paper);
      depth[x] = left.depth + along * (right.depth - left.depth);
      residual[x] = tones[x] - paper[x] + depth[x] * response(blurred[x]);
    }
  }
  measure_misfits();
}

void Drawing::measure_misfits() {
  misfits.resize(count() + 2);
  std::vector<float> of_wide;  // Guards are too short to tell what is usual.
  for (int index = -1; index <= count(); ++index) {
    float sum = 0, total = 1e-3f;
    for (int x = first_sample(index), end = first_sample(index + 1); x < end; ++x)
      sum += weights[x] * residual[x] * residual[x], total += weights[x];
    misfits[index + 1] = sum / total + kLeastMisfit;
    if (0 <= index && index < count() && total > 4.5f * kSamplesAModule)
      of_wide.push_back(misfits[index + 1]);
  }
  usual_misfit = of_wide.empty() ? 1 : median(of_wide);
}

void Drawing::fit(int most_rounds) {
  draw();
  for (int round = 0; round < most_rounds; ++round)
    if (improve() < kSettled && round > 0) break;
}

// One step of Gauss and Newton. Returns the largest share of a character's misfit that it removed.
float Drawing::improve() {
  const int size = length(), padded = size + 2 * kReach, local = kEach * (count() + 1);
  const std::vector<float> before = misfits;
  // Blurred bars can pass for a change of light, so the light must then be taken as even.
  const float deviation = std::max(blur(), kSharp), leeway = std::max(1 / (deviation * deviation), 1.f);

  // How the ink changes as edges move: with the even bounds, the odd ones, spread, wide elements and gaps.
  enum { kEven, kOdd, kWithSpread, kWithWide, kWithGap, kMoves };
  thread_local Scratch<float> move_memory, slope_memory, row_memory;
  const Plane<float> moves = move_memory.plane(padded, kMoves);
  const Plane<float> slopes = slope_memory.plane(size, kMoves + kRings);
  std::fill_n(moves.data, padded * kMoves, 0);
  const auto add_move = [&](int move, float position, float amount) {
    position = std::clamp(position, 0.f, float(size)) + kReach - 0.5f;
    float* near = moves.row(move) + int(position);
    const float part = position - int(position);
    near[0] -= amount * (1 - part), near[1] -= amount * part;
  };
  add_move(kEven, bounds[0].position, 1), add_move(kWithSpread, bounds[0].position, -kSamplesAModule / 2);
  for (int index = 0, elements = 0; index < count(); elements += characters[index++].pattern.size()) {
    const Pattern& pattern = characters[index].pattern;
    const float all_wide = std::count(pattern.begin(), pattern.end(), 'w'), all_gaps = pattern.back() == 'g';
    const float modules = widths().of(pattern), scale = module(index);
    float reached = 0, wide = 0, gaps = 0;
    const char* element = pattern.data();
    visit_edges(index, pattern, elements % 2 == 0, [&](float position, float sign) {
      reached += widths().of(*element), wide += *element == 'w', gaps += *element == 'g', ++element;
      const float along = reached / modules;
      add_move(index % 2, position, sign * (1 - along)), add_move(1 - index % 2, position, sign * along);
      add_move(kWithSpread, position, -kSamplesAModule / 2);
      add_move(kWithWide, position, sign * scale * (wide - along * all_wide));
      add_move(kWithGap, position, sign * scale * (gaps - along * all_gaps));
    });
  }
  for (int move = 0; move < kMoves; ++move)
    hot::convolve(moves.row(move), kernel.data(), size, slopes.row(move));
  for (int ring = 0; ring < kRings; ++ring)
    hot::ring_slopes(ink.data(), ring, size, slopes.row(kMoves + ring));

  Equations equations(local);
  const Plane<float> rows = row_memory.plane(kColumns, size);
  for (int part = -1; part <= count(); ++part) {
    const int index = std::clamp(part, 0, count() - 1), first = first_sample(part),
              end = first_sample(part + 1);
    const float left = bounds[index].position, scale = 1 / std::max(bounds[index + 1].position - left, 1.f);
    for (int x = first; x < end; ++x) {
      const float along = std::clamp((x + 0.5f - left) * scale, 0.f, 1.f), amount = blurred[x];
      const float by_ink = -depth[x] * (1 + shared[kGamma] * (1 - 2 * amount));
      float* row = rows.row(x);
      for (int side = 0; side < 2; ++side, row += kEach) {
        const float nearness = side ? along : 1 - along;
        row[0] = by_ink * slopes.row((index + side) % 2)[x], row[1] = nearness,
        row[2] = -nearness * response(amount);
      }
      for (int ring = 0; ring < kRings; ++ring) row[ring] = by_ink * slopes.row(kMoves + ring)[x];
      for (int move = kWithSpread; move < kMoves; ++move)
        row[kSpread + move - kWithSpread] = by_ink * slopes.row(move)[x];
      row[kGamma] = -depth[x] * amount * (1 - amount);
    }
    if (first >= end) continue;
    float sums[kColumns + 1][kColumns];
    hot::add_products(rows.row(first), &residual[first], &weights[first], end - first, sums[0]);
    const double trust = 2 / (kSamplesAlike * (misfits[part + 1] + usual_misfit));
    const auto unknown = [&](int column) {
      return column < 2 * kEach ? kEach * index + column : local + column - 2 * kEach;
    };
    for (int one = 0; one < kColumns; ++one) {
      equations.pull(unknown(one), trust * sums[kColumns][one]);
      for (int other = 0; other <= one; ++other)
        equations.add(unknown(one), unknown(other), trust * sums[one][other]);
    }
  }

  for (int index = 0; index < count(); ++index) {
    const Bound &left = bounds[index], &middle = bounds[index + 1];
    equations.expect_zero(kEach * index + 1, {-1, 1}, middle.paper - left.paper, kToneChange * leeway);
    equations.expect_zero(kEach * index + 2, {-1, 1}, middle.depth - left.depth, kToneChange * leeway);
    if (index + 1 == count()) break;
    const Bound& right = bounds[index + 2];
    const float one = 1 / widths().of(characters[index].pattern),
                two = 1 / widths().of(characters[index + 1].pattern);
    const auto bend = [&](float Bound::* value) {
      return two * (right.*value - middle.*value) - one * (middle.*value - left.*value);
    };
    const float factors[] = {one, -one - two, two}, tone_stray = kToneBend * leeway * std::min(one, two);
    equations.expect_zero(kEach * index, factors, bend(&Bound::position), kModuleChange * kSamplesAModule);
    equations.expect_zero(kEach * index + 1, factors, bend(&Bound::paper), tone_stray);
    equations.expect_zero(kEach * index + 2, factors, bend(&Bound::depth), tone_stray);
  }
  for (int each = 0; each < kShared; ++each) {
    const float stray = each < kRings     ? kRingStray
                        : each == kSpread ? kSpreadStray
                        : each == kGamma  ? kGammaStray
                                          : kWidthStray;
    equations.add(local + each, local + each, 1 / (stray * stray));
    equations.pull(local + each, (expected_[each] - shared[each]) / (stray * stray));
  }

  const std::vector<double>& change = equations.solve();
  for (int index = 0; index <= count(); ++index) {
    Bound& bound = bounds[index];
    bound.position += limited(change[kEach * index], kSamplesAModule / 2);
    if (index) bound.position = std::max(bound.position, bounds[index - 1].position + 1);
    bound.paper += limited(change[kEach * index + 1], 1);
    bound.depth = std::max(bound.depth + limited(change[kEach * index + 2], 1), 0.f);
  }
  for (int each = 0; each < kShared; ++each) shared[each] += limited(change[local + each], 0.4f);
  shared[kSpread] = std::clamp(shared[kSpread], -0.8f, 0.8f),
  shared[kGamma] = std::clamp(shared[kGamma], -1.f, 1.f);
  shared[kWide] = std::clamp(shared[kWide], 1.7f, 4.f), shared[kGap] = std::clamp(shared[kGap], 0.5f, 8.f);
  draw();
  float gain = 0;
  for (int part = 1; part <= count(); ++part)
    gain = std::max(gain, (before[part] - misfits[part]) / (before[part] + usual_misfit + kNegligibleMisfit));
  return gain;
}

}  // namespace edge::linear
