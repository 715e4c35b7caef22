# Damaged or inconsistent inputs of `fermata stacks`.
cat >main.cpp <<'CPP'
#include <fermata/continuation.hpp>
[[suspend]] void step();
fermata::ManualLoop loop([] { return fermata::Ticks{0}; });
fermata::StaticStack<> stack;
int main() { loop.start(stack, [] { step(); }); }
CPP
echo '[[suspend]] void step() {}' >step.cpp
for name in main step; do "$FERMATA" $name.cpp -o $name.out.cpp --calls $name.calls; done
"$FERMATA" stacks main.calls step.calls -o sizes.h >summary.txt

fermata stacks main.cpp
fermata stacks main.calls step.calls --sizes main.cpp
for size in 1024 2048; do sed -E "s| [0-9]+  //| $size  //|" sizes.h >$size.h; done
fermata stacks main.calls step.calls --sizes 1024.h --sizes 2048.h

rm step.calls.graph
echo '#error damaged' >step.out.cpp
fermata stacks main.calls step.calls
