// Digraphs, alternative tokens, spliced lines and universal character names.
// order: open
// min-gcc: 10
#include "probe.hpp"
using namespace probe;

[[suspend]] int digraphs(int n) <%
  int numbers<:2:> = <%value(n), value(2)%>;
  if (truth(n) and not truth(false) or truth(true)) numbers<:0:> or_eq 4;
  return numbers<:value(0):> xor compl val\
ue(1);
%>
<:<:suspend:>:> int caf\u00e9(int na\u00efve) { int r\u00e9sultat = value(1'000); hop(); return r\u00e9sultat + na\u00efve; }
[[suspend]] void scenario() { note(digraphs(1)); note(caf\u00e9(2)); }
