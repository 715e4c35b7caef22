# Expected: a constructor that gets the ABI tag compiles, and links between GCC's and Clang's objects.
cat >reader.hpp <<'CPP'
struct Source { [[suspend]] virtual int read() { return 1; } };
struct Reader {
  explicit Reader(Source& source);
  [[deprecated]] Reader(Source& source, int);
  Source* source;
};
CPP
cat >reader.cpp <<'CPP'
#include "reader.hpp"
Reader::Reader(Source& from) : source(&from) {}
CPP
cat >main.cpp <<'CPP'
#include "reader.hpp"
int main() { Source source; return Reader(source).source != &source; }
CPP
"$FERMATA" reader.cpp -o reader.lowered.cpp --compiler g++
"$FERMATA" main.cpp -o main.lowered.cpp --compiler clang++-22
g++ -std=c++17 $RUNTIME_CFLAGS -c reader.lowered.cpp
clang++-22 -std=c++17 $RUNTIME_CFLAGS main.lowered.cpp reader.lowered.o $RUNTIME_LIBS -o program
./program
