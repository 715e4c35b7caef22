# Expected: a suspending action that is not the last of DoAll does not compile.
cat >test.cpp <<'CPP'
#include <fermata/gmock.hpp>
const auto action = testing::DoAll(fermata::invoke_suspending([] {}), testing::Return(1));
CPP
if g++ -std=c++17 $RUNTIME_CFLAGS -fsyntax-only test.cpp 2>errors; then exit 1; fi
grep 'must be the last action of DoAll' errors
