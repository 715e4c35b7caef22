// Expected: a CompletableDeferred can be copied 4,200,000 times, as by that many jobs that capture
//   it by value.
#include <fermata/fermata.hpp>

int main() {
  const fermata::CompletableDeferred<void> started;
  const std::vector<fermata::CompletableDeferred<void>> copies(4'200'000, started);
  started.complete();
}
