// A file that only forward-declares a class with suspend virtuals links with one that defines it.
#include "probe.hpp"
struct Source {
  [[suspend]] virtual int read() { return probe::value(id); }
  int id = 7;
};
#include "forward.hpp"
int get_id(Source& source) { return source.id; }
[[suspend]] void scenario() {
  Source source;
  probe::note(get_id_indirectly(source), source.read());
}
