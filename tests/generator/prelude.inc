// inject: no
//
// The driver throws from the first few suspension points only, which would leave most functions
// out. So the program runs each function again and again, and throws from its points by itself.
#include <initializer_list>
#include <memory>
#include <string>
#include <utility>

#include "probe.hpp"

using namespace probe;

struct Run {
  int failing_point = 0;
  int points = 0;
  int fuel = 0;
} this_run;

unsigned shared = 0;

void refuel() { this_run.fuel = 4; }
bool out_of_fuel() { return this_run.fuel-- <= 0; }

unsigned risky(unsigned number) {
  if (++this_run.points == this_run.failing_point) throw Injected{this_run.points};
  return number;
}

unsigned peek(const Tracked& object) { return static_cast<unsigned>(object.number()); }
const Tracked& borrow(const Tracked& object) { return object; }

// Long enough to be on the heap, where the sanitizer sees a use after its end.
std::string spell(unsigned number) { return std::string(20 + number % 9, 'x'); }
unsigned measure(const std::string& text) { return static_cast<unsigned>(text.rfind('x')); }

unsigned total(std::initializer_list<unsigned> numbers) {
  unsigned sum = 0;
  for (unsigned number : numbers) sum = sum * 3 + number;
  return sum;
}

[[suspend]] void rest() {
  hop();
  risky(0);
}

[[suspend]] unsigned fetch(unsigned number) {
  return risky(static_cast<unsigned>(value(static_cast<int>(number % 1000))) + 1);
}

[[suspend]] bool ask(bool answer) { return risky(truth(answer)) != 0; }

[[suspend]] Tracked build(const char* name, unsigned number) {
  rest();
  return Tracked(name, static_cast<int>(number % 1000));
}

[[suspend]] unsigned& choose(unsigned& first, unsigned& second) {
  return ask(first % 2 == 0) ? first : second;
}

struct Pair {
  unsigned first;
  unsigned second;
};

struct Record {
  Tracked head;
  unsigned weight;
  Tracked tail;
};

unsigned weigh(const Record& record) { return peek(record.head) + record.weight; }

// The reference is last because GCC 12 leaks its temporary if a later element throws.
struct View {
  unsigned number;
  const Tracked& object;
};

struct Shelf {
  const Tracked* begin() const { return items; }
  const Tracked* end() const { return items + 2; }
  Tracked items[2];
};

struct Failure {
  Tracked cause;
  unsigned code;
};

// Tells which exception is being handled, by throwing it again.
unsigned current_code() {
  try {
    throw;
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const Injected& injected) {
    return static_cast<unsigned>(injected.point);
  }
}

class Chain {
 public:
  Chain& add(unsigned number) {
    sum_ = sum_ * 5 + number;
    return *this;
  }
  [[suspend]] Chain& add_later(unsigned number) { return add(fetch(number)); }
  unsigned sum() const { return sum_; }

 private:
  Pinned badge_{"chain"};
  unsigned sum_ = 0;
};

struct Slow {
  static constexpr bool is_slow = true;
  [[suspend]] unsigned get(unsigned number) const { return fetch(number); }
  [[suspend]] Tracked produce(const char* name, unsigned number) const {
    return build(name, number);
  }
};

struct Quick {
  static constexpr bool is_slow = false;
  unsigned get(unsigned number) const { return risky(number + 2); }
  Tracked produce(const char* name, unsigned number) const {
    return Tracked(name, static_cast<int>(risky(number) % 1000));
  }
};

// A first base, which moves Task away from the start of the object.
struct Badge {
  virtual ~Badge() = default;
  Pinned badge{"badge"};
};

struct Task {
  virtual ~Task() = default;
  [[suspend]] virtual unsigned run(unsigned step) { return done += fetch(step); }
  unsigned done = 0;
};

Task& as_task(Task&& task) { return task; }

template <class Function>
[[suspend]] unsigned apply_twice(Function& function, unsigned number) {
  return function(function(number));
}

// Binds the first argument of a generic lambda.
template <class Source, class Function>
struct Adapted {
  [[suspend]] unsigned operator()(unsigned number) { return function(source, number); }
  Source source;
  Function function;
};

template <class Source, class Function>
Adapted<Source, Function> adapt(Source source, Function function) {
  return {source, function};
}

[[suspend]] void call_function(int index);

// Returns how many points could have thrown.
[[suspend]] int run_function(int index, int failing_point) {
  note("-- function ", index, ", failing point ", failing_point);
  this_run = Run{failing_point};
  shared = static_cast<unsigned>(index);
  try {
    call_function(index);
  } catch (...) {
    note("escaped ", current_code());
  }
  note("shared ", shared);
  return this_run.points;
}

[[suspend]] void run_functions(int count) {
  constexpr int most_failures = 24;
  for (int index = 0; index < count; ++index) {
    const int points = run_function(index, 0);
    for (int point = 1; point <= points; point += 1 + points / most_failures) {
      run_function(index, point);
    }
  }
}
