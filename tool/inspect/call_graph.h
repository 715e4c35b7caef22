// Who passes a continuation to whom, and what each pushes onto the coroutine's stack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fermata {

struct CallGraph {
  struct Call {
    std::uint64_t offset = 0;  // where the callee's frame begins, from the caller's
    std::size_t callee = 0;
  };

  struct Function {
    std::string name;
    std::string place;       // empty unless the user wrote it, and this is its definition
    std::string symbol;      // empty if no other file can define or call it
    std::string identifier;  // with a symbol: the last part of the name
    bool is_defined = false;
    bool is_weak = false;
    std::uint64_t size = 0;
    std::string obstacle;  // why it has no bound, whatever its callees push
    std::vector<Call> calls;
  };

  // A body that is started on a StaticStack, or that of a sequence where there is no heap.
  struct Start {
    std::string place;
    std::uint64_t key = 0;  // of a ComputedStack, or else 0
    std::uint64_t given_size = 0;
    bool is_sequence = false;  // which needs no bound
    Call call;
  };

  std::vector<Function> functions;
  std::vector<Start> starts;
};

// A `StaticStack<>`, whose size is left to the build.
struct ComputedStack {
  std::uint64_t key = 0;  // the same in every file
  std::string name;
  bool is_private = false;  // no header shows it to other files
  bool has_size = false;    // the file alone has settled it
  std::uint64_t size = 0;
};

}  // namespace fermata
