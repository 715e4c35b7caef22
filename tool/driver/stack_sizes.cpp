#include "driver/stack_sizes.h"

#include <llvm/ADT/StringExtras.h>

#include "diagnostics/table.h"
#include "driver/errors.h"
#include "driver/files.h"
#include "emit/translation_unit.h"
#include "inspect/static_stacks.h"

namespace fermata {
namespace {

constexpr char needs_header[] = "// Compile this file with the header of `fermata stacks`.\n";

std::string definition(const ComputedStack& stack) {
  return "#define " + size_macro(stack.key) + " " + std::to_string(stack.size) + "  // " +
         stack.name + "\n";
}

std::string demand(const ComputedStack& stack) {
  const std::string diagnostic = "the size of '" + stack.name +
                                 "' depends on other files; run `fermata stacks` on them all, and "
                                 "name its output with -include";
  return "#ifndef " + size_macro(stack.key) + "\n#error " + string_literal(diagnostic) +
         "\n#endif\n";
}

// The size of the comments that open the generated code.
std::size_t get_preamble_size(llvm::StringRef generated) {
  llvm::StringRef rest = generated.split('\n').second;
  rest.consume_front(without_forced_headers);
  return generated.size() - rest.size();
}

}  // namespace

void add_size_macros(llvm::ArrayRef<ComputedStack> stacks, std::string& generated) {
  const auto has_size = [](const ComputedStack& stack) { return stack.has_size; };
  std::string text = llvm::all_of(stacks, has_size) ? "" : needs_header;
  for (const ComputedStack& stack : stacks)
    text += stack.has_size ? definition(stack) : demand(stack);
  generated.insert(get_preamble_size(generated), text);
}

void include_sizes_header(const std::string& path, std::string& generated) {
  const std::size_t offset = get_preamble_size(generated);
  if (llvm::StringRef(generated).drop_front(offset).starts_with(needs_header))
    generated.replace(offset, std::strlen(needs_header), "#include \"" + path + "\"\n");
}

std::string sizes_header(llvm::ArrayRef<ComputedStack> stacks) {
  return sizes_header_signature + llvm::join(llvm::map_range(stacks, definition), "");
}

llvm::Expected<std::vector<ComputedStack>> read_sizes_header(const std::string& path) {
  llvm::Expected<std::string> text = read_file(path);
  if (!text) return text.takeError();
  std::vector<ComputedStack> stacks;
  llvm::StringRef rest = *text;
  bool is_whole = rest.consume_front(sizes_header_signature);
  while (is_whole && !rest.empty()) {
    ComputedStack& stack = stacks.emplace_back();
    is_whole = stack.has_size = rest.consume_front("#define ") &&
                                rest.consume_front(size_macro_prefix) &&
                                !rest.consumeInteger(16, stack.key) && rest.consume_front(" ") &&
                                !rest.consumeInteger(10, stack.size) && rest.consume_front("  // ");
    stack.name = rest.split('\n').first;
    rest = rest.split('\n').second;
  }
  if (is_whole) return stacks;
  return make_error(diag::err_invalid_sizes_header, path);
}

}  // namespace fermata
