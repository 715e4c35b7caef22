// The library workloads, whose templates suspend because their Wait does.
#include <fermata/fermata.hpp>

#include "../library_workloads.hpp"

namespace bench::with_fermata {
namespace {

struct YieldJob {
  [[suspend]] void operator()() const { fermata::yield(); }
};

// Each job runs up to its wait before the first yield here returns.
template <class Parse>
long parse_in_jobs(long parse_count, Parse parse) {
  long checksum = 0;
  fermata::run_blocking([&](fermata::Scope& scope) {
    for (long index = 0; index < parse_count; ++index) {
      scope.launch([&] {
        const long result = parse();
        checksum += result;
      });
    }
    fermata::yield();
    report_bytes();
  });
  return checksum;
}

long run_nlohmann(long parse_count) {
  return parse_in_jobs(parse_count, [] { return parse_with_nlohmann(YieldJob()); });
}

long run_rapidjson(long parse_count) {
  return parse_in_jobs(parse_count, [] { return parse_with_rapidjson(YieldJob()); });
}

long run_sort(long key_count) {
  return fermata::run_blocking([key_count] { return sort_keys(key_count, YieldJob()); });
}

const Peer peer("Fermata", {{"nlohmann", run_nlohmann},
                            {"nlohmann_parked", run_nlohmann},
                            {"rapidjson", run_rapidjson},
                            {"rapidjson_parked", run_rapidjson},
                            {"sort", run_sort}});

}  // namespace
}  // namespace bench::with_fermata
