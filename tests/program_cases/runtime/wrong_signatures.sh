# shellcheck shell=bash
# Each mistake gives exactly one error: a static_assert that says what was expected.
mistakes=(
  'Scope& or nothing|scope.launch([](int) {})'
  'Scope& or nothing|scope.async([](fermata::Scope*) { return 1; }).await()'
  'Scope& or nothing|fermata::coroutine_scope([](int) {})'
  'Scope& or nothing|fermata::run_blocking([](long) {})'
  'produce<T> expects|fermata::produce<int>(scope, [] {})'
  'on_receive expects|fermata::select(fermata::on_receive(numbers, [](int) {}))'
  'on_receive expects|fermata::select(fermata::on_receive(numbers, [] { return 1; }), fermata::on_join({}, [] { return 1; }))'
  'on_send expects|fermata::select(fermata::on_send(numbers, 1, [](int) {}))'
  'on_join expects|fermata::select(fermata::on_join({}, [](int) {}))'
  'on_await expects|fermata::select(fermata::on_await(fermata::Deferred<int>(), [] {}))'
  'on_timeout expects|fermata::select(fermata::on_timeout(std::chrono::seconds(1), [](int) {}))'
  'a common type|fermata::select(fermata::on_join({}, [] {}), fermata::on_join({}, [] { return 1; }))'
  'pass std::move|std::unique_ptr<int> box; fermata::Channel<decltype(box)>().send(box)'
  'pass std::move|std::unique_ptr<long> box; fermata::Channel<decltype(box)>().try_send(box)'
  'pass std::move|std::unique_ptr<char> box; fermata::select(fermata::on_send(fermata::Channel<decltype(box)>(), box, [] {}))'
  'flow<T> expects|fermata::flow<int>([] {}).to_vector()'
  "flow's emitter|fermata::flow<int>([](auto&, auto&) {}).to_vector()"
  'channel_flow<T> expects|fermata::channel_flow<int>([] {}).to_vector()'
  'callback_flow<T> expects|fermata::callback_flow<int>([](fermata::Channel<int>) {}).to_vector()'
  'map expects|flow.map([](std::string text) { return text; }).to_vector()'
  'map expects|flow.map([](int) {}).to_vector()'
  'filter expects|flow.filter([](int) {}).take(1).collect([](int) {})'
  'transform expects|flow.transform([](int) {}).to_vector()'
  'on_each expects|flow.on_each([](int&) {}).to_vector()'
  'scan expects|flow.scan(0, [](int) { return 0; }).to_vector()'
  'take_while expects|flow.take_while([] { return true; }).to_vector()'
  'zip expects|flow.zip(flow, [](int) { return 0; }).to_vector()'
  'combine expects|flow.combine(flow, [](int) { return 0; }).to_vector()'
  'flat_map_concat expects|flow.flat_map_concat([](int) { return 0; }).to_vector()'
  'flat_map_merge expects|flow.flat_map_merge([] {}).to_vector()'
  'flat_map_latest expects|flow.flat_map_latest([](int) {}).to_vector()'
  'catch_error expects|flow.catch_error([](int) {}).to_vector()'
  'retry expects|flow.retry(1, [] { return true; }).to_vector()'
  'on_completion expects|flow.on_completion([] {}).to_vector()'
  'collect expects|flow.collect([] {})'
  'collect_latest expects|flow.collect_latest([] {})'
  'fold expects|flow.fold(0, [](int) { return 0; })'
)

# One run reports them all, each on its own line of the source.
{
  echo '#include <fermata/fermata.hpp>'
  echo '#include <memory>'
  echo '#include <string>'
  for index in "${!mistakes[@]}"; do
    echo "[[suspend]] void mistake_$index(fermata::Scope& scope, fermata::Flow<int> flow," \
      "fermata::Channel<int> numbers) {" \
      "${mistakes[index]#*|}; }"
  done
} >mistakes.cpp
if "$FERMATA" mistakes.cpp -o lowered.cpp -- -std=c++17 -ferror-limit=0 -ftemplate-backtrace-limit=0 2>errors.txt; then
  exit 1
fi

# Prints the line of the source that each error comes from, and the error.
awk '/error: / { error = $0 } /^mistakes.cpp:[0-9]+:/ && error { split($0, parts, ":"); print parts[2] ":" error; error = "" }' \
  errors.txt >located.txt
test "$(grep -c 'error: ' errors.txt)" -eq "${#mistakes[@]}" || { cat located.txt; exit 1; }
for index in "${!mistakes[@]}"; do
  grep "^$((index + 4)):.*static assertion failed" located.txt | grep -qF "${mistakes[index]%%|*}" ||
    { echo "no such assertion: ${mistakes[index]}"; exit 1; }
done
