// OpenMP constructs run between suspension points, and see the variables that those preserve.
// flags: -fopenmp
#include <fermata/fermata.hpp>

#include <vector>

#define CHUNK_SIZE 2
#define PARALLEL_SUM _Pragma("omp parallel for reduction(+ : total)")

#pragma omp declare simd
inline int square(int number) { return number * number; }

[[suspend]] int pass(int number) {
  fermata::yield();
  return number;
}

template <class Number>
[[suspend]] Number sum_squares(const std::vector<Number>& numbers) {
  Number total = pass(0);
#pragma omp simd reduction(+ : total)
  for (std::size_t index = 0; index < numbers.size(); ++index) total += square(numbers[index]);
  return total + pass(0);
}

[[suspend]] int count_threads(int requested_count) {
  int count = pass(0);
  // Only the clause names the parameter.
#pragma omp parallel num_threads(requested_count)  // A comment.
  {
#pragma omp atomic
    ++count;
#pragma omp barrier
  }
  fermata::yield();
#pragma omp flush
  return count;
}

[[suspend]] int sum_in_each_form() {
  int total = pass(0);
  int index = 0;
#pragma omp parallel for reduction(+ : total) \
    schedule(static, CHUNK_SIZE)
  for (index = 0; index < 3; ++index) total += index;
  if (pass(1) == 1)
    PARALLEL_SUM
  for (int each = 0; each < 3; ++each) { total += 10; }
  else
    total = -1;
  _Pragma("omp parallel for reduction(+ : total)") for (int each = 0; each < 3; ++each) total += 100;
  return total + pass(0);
}

[[suspend]] int write_through_escaped_address() {
  int number = 0;
  int* address = nullptr;
#pragma omp parallel num_threads(1)
  address = &number;
  fermata::yield();
  *address = 7;
  return number;
}

[[suspend]] int main() {
  return sum_squares<int>({1, 2, 3}) == 14 && count_threads(3) == 3 && sum_in_each_form() == 333 &&
                 write_through_escaped_address() == 7
             ? 0
             : 1;
}
