# Generated code includes the runtime, so a test of its macro makes the two parses differ.
cat >main.cpp <<'CPP'
#ifdef FERMATA_VERSION_MAJOR
using Number = long long;
static_assert(IS_VALID);
#else
using Number = int;
#endif
struct Pair { Number first, second; };
void print(int), print(long long);
[[suspend]] void wait();
[[suspend]] void run(Pair& pair) {
  wait();
  print(pair.first + sizeof(Number) > 0 ? pair.first : pair.second);
}
CPP
fermata main.cpp -o out.cpp --verify -- -DIS_VALID=true
fermata main.cpp -o out.cpp --verify -- -DIS_VALID=false -fno-caret-diagnostics
