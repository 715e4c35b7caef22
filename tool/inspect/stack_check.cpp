#include "inspect/stack_check.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/WithColor.h>

namespace fermata {

StackCheck::StackCheck(const CallGraph& graph, StackBounds::FindDefinitions find_definitions)
    : graph_(graph), bounds_(graph, find_definitions) {
  // The graph may grow meanwhile.
  for (const CallGraph::Start& start : std::vector(graph.starts)) {
    Body body{start, bounds_.of(start.call)};
    const auto is_same = [&](const Body& other) {
      return std::tie(other.start.place, other.start.key, other.start.given_size, other.bound.bytes,
                      other.bound.obstacle) == std::tie(start.place, start.key, start.given_size,
                                                        body.bound.bytes, body.bound.obstacle);
    };
    if (llvm::none_of(bodies_, is_same)) bodies_.push_back(std::move(body));
  }
}

std::optional<std::uint64_t> StackCheck::Body::stack_size(const StackSizes& sizes) const {
  if (start.key == 0) return start.given_size;
  const auto found = sizes.find(start.key);
  return found != sizes.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::uint64_t> StackCheck::needed_size(std::uint64_t key) const {
  std::uint64_t size = 0;
  for (const Body& body : bodies_) {
    if (body.start.key != key) continue;
    if (!body.bound.obstacle.empty()) return std::nullopt;
    size = std::max(size, body.bound.bytes);
  }
  return size;
}

void StackCheck::reject(const Body& body, const std::string& diagnostic,
                        const std::string& workaround) const {
  llvm::WithColor::error(llvm::errs(), body.start.place) << diagnostic << '\n';
  for (const StackBounds::Step& step : body.bound.path) {
    const CallGraph::Function& function = graph_.functions[step.function];
    llvm::WithColor::note(llvm::errs(), function.place)
        << "from byte " << step.offset << ": " << function.name << '\n';
  }
  llvm::WithColor::note(llvm::errs(), body.start.place) << workaround << '\n';
}

void StackCheck::refuse_unbounded(const Body& body) const {
  reject(body,
         "this coroutine's StaticStack has no bound: " + body.bound.obstacle +
             (body.bound.lacks_callee ? ", which this build does not lower and link here" : ""),
         "to give a size that is checked only at run time, write "
         "'StaticStack<N, fermata::StackCheck::at_run_time>'");
}

void StackCheck::refuse_too_small(const Body& body, std::uint64_t size) const {
  const char* workaround = "write 'StaticStack<>' to have the size computed";
  if (body.start.is_sequence) workaround = "give the size as in 'sequence<T, N>(body)'";
  if (body.start.key != 0) {
    workaround =
        "the size was computed without this file, for a library or a file that sees the stack too; "
        "write the size out";
  }
  reject(body,
         llvm::formatv("this coroutine needs {0} bytes, but its {1} has {2}", body.bound.bytes,
                       body.start.is_sequence ? "sequence" : "StaticStack", size),
         workaround);
}

void StackCheck::explain_missing_size(std::uint64_t key) const {
  for (const Body& body : bodies_) {
    if (body.start.key == key && !body.bound.obstacle.empty()) refuse_unbounded(body);
  }
}

bool StackCheck::passes(const StackSizes& sizes, bool partial) const {
  bool passed = true;
  for (const Body& body : bodies_) {
    const std::optional<std::uint64_t> size = body.stack_size(sizes);
    if (!body.bound.obstacle.empty()) {
      if (body.start.is_sequence || (partial && body.bound.lacks_callee)) continue;
      refuse_unbounded(body);
      passed = false;
    } else if (size && *size < body.bound.bytes) {
      refuse_too_small(body, *size);
      passed = false;
    }
  }
  return passed;
}

std::string StackCheck::summary(const StackSizes& sizes) const {
  std::string text;
  for (const Body& body : bodies_) {
    const std::optional<std::uint64_t> size = body.stack_size(sizes);
    if (!size || !body.bound.obstacle.empty()) continue;
    const std::string path = llvm::join(bounds_.with_names(body.bound).path, " > ");
    text += llvm::formatv("{0}: {1} of {2} bytes{3}\n", body.start.place, body.bound.bytes, *size,
                          path.empty() ? "" : ", by " + path);
  }
  return text;
}

}  // namespace fermata
