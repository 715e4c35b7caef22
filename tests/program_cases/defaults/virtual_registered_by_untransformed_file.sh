# Expected: a file that skipped the tool fails to link if it hands over its override indirectly, and
# works once it is lowered.
cat >source.hpp <<'CPP'
#include <vector>
struct Source {
  [[suspend]] virtual int read_value() = 0;
};
struct Registry { std::vector<Source*> sources; };
extern Registry registries[2];
Registry& get_registry();
CPP
cat >main.cpp <<'CPP'
#include <fermata/fermata.hpp>
#include "source.hpp"
Registry registries[2];
Registry& get_registry() { return registries[0]; }
void register_source();
[[suspend]] int main() {
  register_source();
  return get_registry().sources.at(0)->read_value() != 42;
}
CPP
cat >plugin.cpp <<'CPP'
#include "source.hpp"
struct Constant : Source {
  int read_value() override { return 42; }
} constant;
void register_source() { REGISTRY.sources.push_back(&constant); }
CPP
for compiler in g++ clang++-22; do
  "$FERMATA" main.cpp -o lowered_main.cpp --compiler $compiler -- -std=c++17
  $compiler -std=c++17 $RUNTIME_CFLAGS -c lowered_main.cpp
  for registry in 'registries[0]' 'get_registry()'; do
    $compiler -std=c++17 -w "-DREGISTRY=$registry" -c plugin.cpp
    if $compiler plugin.o lowered_main.o $RUNTIME_LIBS -pthread -o program 2>link.log; then exit 1; fi
    grep -q "undefined reference to .*regist" link.log
  done
  "$FERMATA" plugin.cpp -o lowered_plugin.cpp --compiler $compiler -- -std=c++17 '-DREGISTRY=registries[0]'
  $compiler -std=c++17 $RUNTIME_CFLAGS '-DREGISTRY=registries[0]' lowered_plugin.cpp lowered_main.o \
    $RUNTIME_LIBS -pthread -o program
  ./program
done
