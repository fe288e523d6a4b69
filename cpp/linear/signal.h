// A profile made ready for the search: where its bars begin and end, and their tones with the light taken
// out.
#pragma once

#include <algorithm>
#include <vector>

namespace edge::linear {

struct Ends {
  float start, stop;              // in samples
  float left_paper, right_paper;  // the quiet zones' tones
};

// Where blank paper gives way to bars, near the guesses. The likeliest pair comes first.
std::vector<Ends> find_ends(const std::vector<float>& tones, float start, float stop);

// The lag, in samples, at which a sequence with a mean of 0 is half like itself.
float grain_of(const std::vector<float>& values, int first, int end);

// Darkening, with a mean of 0 and a deviation of 1 over the code.
struct Signal {
  Signal(const std::vector<float>& tones, const Ends& ends);

  // Whether it is long enough, beside its grain, to tell one symbol from another.
  bool has_bars() const;

  float at(float position) const {
    position = std::clamp(position - 0.5f, 0.f, values.size() - 1.001f);
    const int whole = int(position);
    return values[whole] + (position - whole) * (values[whole + 1] - values[whole]);
  }

  std::vector<float> values;
  float start, stop, grain;
  float depth;  // From the quiet zones to the mean.
};

}  // namespace edge::linear
