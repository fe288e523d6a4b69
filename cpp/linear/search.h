// The likeliest character sequences in a profile whose bars are too blurred or faint to have edges.
#pragma once

#include <vector>

#include "linear/drawing.h"
#include "linear/signal.h"

namespace edge::linear {

struct Found {
  int grammar;
  bool backwards;  // The candidate lies over the reversed profile.
  Candidate candidate;
};

// Holds every character of some grammars, drawn under several blurs. Threads may share one.
class Search {
 public:
  explicit Search(const std::vector<Grammar>& grammars);
  ~Search();

  // Best first. `work` gets the characters that were compared.
  std::vector<Found> find(const Profile& profile, const Ends& ends, long& work) const;

  const std::vector<Grammar>& grammars() const { return grammars_; }

  struct Style;

 private:
  std::vector<Grammar> grammars_;
  std::vector<Style> styles_;
};

Profile reversed(Profile profile);

}  // namespace edge::linear
