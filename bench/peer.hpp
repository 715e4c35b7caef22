// What the files that implement the workloads share. Fermata is one of the peers here.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct Function {
  const char* name;
  long (*run)(long size);  // gives a checksum of its work
};

// A static one of these enters a file's functions.
struct Peer {
  Peer(const char* name, std::initializer_list<Function> functions);
};

// The clock runs from a function's start to its end, unless it says otherwise.
void restart_clock();
void pause_clock();
void resume_clock();

// Reports what `malloc` has handed out, or what has become resident, since the function's start.
void report_bytes();

// Defined out of the peers' sight, so that none can prove that it never suspends. A leaf gives its
// argument if it is ready, and is resumed with 1 otherwise.
bool must_wait();

constexpr int chain_depth = 8;
constexpr int parked_depth = 5;
constexpr int children_per_task = 10;
constexpr int launch_batch = 100;
constexpr int channel_capacity = 64;
constexpr int contending_jobs = 4;

// How long the timer of that number is set for.
constexpr long scattered_seconds(long number) { return 1000 + (number * 7919 % 1000); }

// A local with a destructor, which counts its uses.
class Guard {
 public:
  explicit Guard(long& count) : count_(count) { ++count_; }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() { ++count_; }

 private:
  long& count_;
};

// Can only be moved, as a file or a socket.
struct Resource {
  explicit Resource(int number) : descriptor(number) {}
  Resource(Resource&& other) noexcept : descriptor(other.descriptor) { other.descriptor = 0; }
  ~Resource() { __asm__ volatile("" : : "r"(descriptor)); }

  int descriptor;
};

struct Failure {
  int number;
};

// Short enough to allocate nothing, which would hide the cost of the call.
inline std::string label(int number) { return number == 1 ? "one item" : "many items"; }

// The steps of a flow, and what keeps a loop from being folded away.
inline constexpr auto tripled = [](int number) { return number * 3; };
inline constexpr auto is_even = [](int number) { return number % 2 == 0; };
inline void consume(long& sum, int number) {
  long next = sum + number;
  __asm__("" : "+r"(next));
  sum = next;
}

template <class Numbers>
long sum_of(Numbers&& numbers) {
  long sum = 0;
  for (const int number : numbers) consume(sum, number);
  return sum;
}

// The input of the HTTP parsers, and the sum of `weight` over it.
std::string_view http_requests();
constexpr int http_repeats = 200;
constexpr long http_weight = http_repeats * long{(11 + 4) + (6 + 2 + 11) + (6 + 2 + 12)};

template <class Request>
long weight(const Request& request) {
  return static_cast<long>(request.target.size() + request.field_count + request.body.size());
}

// An array of nested arrays and then `json_record_count` objects. A null character follows it.
std::string_view json_document();
constexpr long json_record_count = 200;

// The numbers below `count`, in an order that is the same in each run.
std::vector<int> make_shuffled_keys(long count);

}  // namespace bench
