// A candidate drawn as the camera would have seen it, with the optics fitted to the measured profile.
#pragma once

#include <array>
#include <vector>

#include "linear/grammar.h"

namespace edge::linear {

// Tones across a code, dark on light. A weight is 1 where the tone is evidence and 0 where it is not.
struct Profile {
  std::vector<float> tones, weights;
};

// The model is: tone = paper - depth * response(blur * ink).
//
// Position, paper and depth are fitted at each bound between characters and change little from one to the
// next, which allows for perspective, curved labels and uneven light. The blur is any symmetric kernel, so
// that it fits defocus, motion and a camera's sharpening alike. The response is the sensor's gamma.
class Drawing {
 public:
  static constexpr float kSamplesAModule = 3;
  static constexpr int kReach = 12;  // Samples from the kernel's middle to its end.
  static constexpr int kRings = 6;   // The kernel is flat within each ring of taps.
  enum Shared { kSpread = kRings, kWide, kGap, kGamma, kSharedCount };

  struct Bound {
    float position, paper, depth;
  };

  Drawing(const Profile& profile, const Candidate& candidate);

  // Least squares, in which a character that fits badly counts less.
  void fit(int most_rounds);
  void replace(int index, const Pattern& pattern) { characters[index].pattern = pattern; }

  int count() const { return characters.size(); }
  int length() const { return tones.size(); }
  Widths widths() const { return {shared[kWide], shared[kGap]}; }
  // Samples a module.
  float module(int index) const;
  // The first sample of a character. -1 is the quiet zone before the symbol, and count() the one after it.
  int first_sample(int index) const;
  // The standard deviation of the blur, in modules.
  float blur() const;
  float in_profile(float position) const { return origin + position * step; }
  float response(float ink) const { return ink + shared[kGamma] * ink * (1 - ink); }

  // Calls visit(position, sign) for each edge of a pattern in this character's place, the one at its end too.
  template <typename Visit>
  void visit_edges(int index, const Pattern& pattern, bool ink, Visit visit) const {
    const Widths elements = widths();
    const float start = bounds[index].position;
    const float scale = (bounds[index + 1].position - start) / elements.of(pattern);
    const float half_spread = shared[kSpread] * kSamplesAModule / 2;
    float reached = 0;
    for (const char element : pattern) {
      reached += elements.of(element), ink = !ink;
      visit(start + reached * scale + (ink ? -half_spread : half_spread), ink ? 1.f : -1.f);
    }
  }

  std::vector<Character> characters;
  std::vector<Bound> bounds;
  std::array<float, kSharedCount> shared{};  // First the share of the kernel in each ring.
  std::array<float, kReach + 1> kernel{};

  float origin, step;  // From these samples to the profile's.
  float unit;          // Gray levels in one unit of these tones, which is about the code's contrast.
  std::vector<float> tones, weights;
  std::vector<float> ink, blurred, paper, depth, residual;  // `ink` has kReach more samples at each end.
  std::vector<float> misfits;                               // The mean squared residual, from index -1 on.
  float usual_misfit = 0;                                   // Their median.

 private:
  void draw();
  void measure_misfits();
  float improve();

  std::array<float, kSharedCount> expected_{};
};

float median(std::vector<float> values);

}  // namespace edge::linear
