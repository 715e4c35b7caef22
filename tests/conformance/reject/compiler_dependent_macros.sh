# The tool expands a macro only if the target compiler has the same definition.
mkdir system
cat >system/library.hpp <<'CPP'
#if CONDITION
#define SCALE(number) (number)
#define OFFSET 0
#define TRACE(counter)
#else
#define SCALE(number) (2 * (number))
#define OFFSET 1
#define TRACE(counter) ++counter
#endif
#define IDENTITY(number) (number)
CPP
cat >main.cpp <<'CPP'
#include <library.hpp>
[[suspend]] int get_number();
[[suspend]] int scale() { return SCALE(get_number()); }
[[suspend]] int add() { return IDENTITY(get_number() + OFFSET); }
[[suspend]] int trace(int count) { get_number(); TRACE(count); return count; }
[[suspend]] int unexpanded() { return get_number() + SCALE(OFFSET); }
CPP
fermata main.cpp -o out.cpp -- -isystem system -DCONDITION=__clang__
fermata main.cpp -o out.cpp --compiler g++ -- -isystem system '-DCONDITION=__has_builtin(__builtin_assume)'

cat >failing-compiler <<'SH'
case $* in *-dD*) exit 3 ;; esac
exec g++ "$@"
SH
fermata main.cpp -o out.cpp --compiler '/bin/sh failing-compiler' -- -isystem system | sed 's/ -xc++.*//'
