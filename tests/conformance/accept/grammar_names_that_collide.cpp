// The user's names may be ours, or those of namespaces that generated code relies on.
#include <string>
#include "probe.hpp"
using namespace probe;

#define frame 1
#define label 2
#define place(x) x
#define built 3
#define take
#define Local 4
#define Step 5
#define Call 6
#define suspends no
#define resume no
#define tail no
#define Type no
#define Object no
namespace app {
namespace std { int move = 1; }
namespace fermata { struct abi {}; }
struct Frame { int Value = 1; };
[[suspend]] ::std::string work(::std::string fm_frame, int fm_1) {
  Tracked fm_body = make("body", frame + label);
  ::std::string fermata_result = fm_frame + ::std::to_string(value(fm_1) + std::move);
  const Frame abi{value(built)};
  hop();
  if (abi.Value == 0) return fm_frame;
  return fermata_result;
}
}
[[suspend]] void scenario() { note(app::work("x", place(2))); }
