// The elements of an aggregate that lives in the frame are converted from lambdas.
#include <array>
#include "probe.hpp"
using namespace probe;

struct Step {
  template <class Function>
  Step(const Function& function) : tracked("step", function()) {}
  Tracked tracked;
};

[[suspend]] void scenario() {
  const std::array<Step, 2> steps{[] { return 1; }, [] { return 2; }};
  for (const Step& step : steps) note(value(step.tracked.number()));
}
