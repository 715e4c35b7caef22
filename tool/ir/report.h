// What `fermata inspect` shows. The states come from the machine that the emitter prints, and the
// sizes from Clang's reading of the printed code.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/coroutine_body.h"

namespace fermata {

// A variable that lives in the frame.
struct Spill {
  std::string name;  // the user's, or ours for a temporary
  unsigned line = 0;
  std::string why;
};

// State 0 is the entry; state N waits at the suspension point with label N.
struct State {
  Label label = 0;
  unsigned line = 0;
  std::string call;
  std::vector<Spill> saved;        // the scalars, in the order of their bytes
  std::vector<std::string> alive;  // those, and the objects in the frame
  std::vector<Label> next;
  bool may_return = false;
};

struct FrameItem {
  const char* kind = "";  // parameter, capture, slot, scalar or control
  Spill spill;
  std::string variable;  // its name in the generated code
  std::string type;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::vector<Label> states;  // empty: all
};

struct StackBound {
  std::uint64_t bytes = 0;
  std::vector<std::string> path;  // to the deepest frame, or to the obstacle
  std::string obstacle;           // why there is no bound, if there is none
};

// A function that is no template is its own only instance.
struct Instance {
  std::string name;
  std::uint64_t frame_size = 0;
  std::vector<FrameItem> items;
  StackBound stack;
};

struct CodeLine {
  std::string text;
  unsigned source_line = 0;  // 0 if it belongs to another file
};

struct FunctionReport {
  enum class Form : std::uint8_t { machine, tail_calls, plain };

  std::string name;
  std::string file;
  unsigned line = 0;
  TokenIndex origin = no_token;
  Form form = Form::plain;
  std::vector<CodeLine> source;
  std::vector<State> states;
  std::map<std::string, Spill> slots;  // by their names in the generated code

  std::string signature;
  std::vector<CodeLine> code;
  std::vector<Instance> instances;
};

using Report = std::vector<FunctionReport>;

// Stands before the body of report N in marked output, as MARK N MARK.
inline constexpr char body_mark[] = "\x02\x03";

}  // namespace fermata
