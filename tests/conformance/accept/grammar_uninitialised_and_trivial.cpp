// Locals that are set late, in parts, or through pointers keep their bytes.
#include <cstring>
#include <new>
#include "probe.hpp"
using namespace probe;

struct Record { int a; char text[6]; double b; };
union Either { int whole; float real; Record record; };
[[suspend]] void fill(int* out, int n) { hop(); *out = n; }
[[suspend]] void fill(char (&text)[6]) { hop(); std::strcpy(text, "hello"); }
[[suspend]] void scenario() {
  int plain, other;
  Record record;
  Either either;
  alignas(Tracked) unsigned char storage[sizeof(Tracked)];
  fill(&plain, 1);
  record.a = value(2);
  fill(record.text);
  if (truth(true)) other = 3; else other = 4;
  either.record = record;
  Record copy = record, zeroed{}, partly = {value(5)};
  record.b = value(6);
  Tracked* placed = new (storage) Tracked("placed");
  try { hop(); } catch (...) { placed->~Tracked(); throw; }
  note(placed->name());
  placed->~Tracked();
  int previous;
  for (int i = 0; i < 3; ++i) {
    if (i > 0) note(previous);
    previous = value(i);
    hop();
  }
  int sum = 0;
  try { sum = 1; hop(); sum = 2; throw value(0); } catch (int) { note(sum); }
  note(plain, other, record.a, record.b, either.record.text, copy.a, zeroed.b, partly.a, partly.text[0]);
}
