#pragma once
#include "probe.hpp"
struct Local { long read(long offset) const { return offset; } };
struct Remote { [[suspend]] long read(long offset) const { return probe::value(int(offset)); } };
// Lowering evaluates the call, and so uses `offset`, before it uses `total`.
template <class Source>
auto make_adder(Source source, const long* total, long offset) {
  static int closure_count = 0;
  probe::note(++closure_count);
  return [=] { return total[source.read(offset)]; };
}
long add_in_other_file();
