// Unmodified libraries on an input that may wait. Every peer compiles this same code, with its own
// `Wait`: a callable that is a suspend function for Fermata, and switches stacks for a fiber.
#pragma once

#include <rapidjson/reader.h>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <nlohmann/json.hpp>
#include <string_view>
#include <vector>

#include "peer.hpp"

namespace bench {

// A stream for rapidjson that reads json_document() in chunks, as from a socket. If must_wait(), it
// waits after the first five bytes, inside a number in three arrays.
template <class Wait>
class ChunkedStream {
 public:
  using Ch = char;

  explicit ChunkedStream(Wait wait) : wait_(wait) {}

  [[nodiscard]] const char& Peek() const { return *next_; }
  char Take() {
    const char character = *next_++;
    if (next_ == chunk_end_) read_chunk();
    return character;
  }
  [[nodiscard]] std::size_t Tell() const { return next_ - json_document().data(); }

  // rapidjson requires these, but only in-place parsing calls them.
  char* PutBegin() { return nullptr; }
  void Put(char /*character*/) {}
  std::size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  __attribute__((noinline)) void read_chunk() {
    constexpr std::size_t chunk_size = 4096;
    if (must_wait() && Tell() < chunk_size) wait_();
    // The last chunk includes the terminating null character.
    chunk_end_ += std::min(chunk_size, json_document().size() + 1 - Tell());
  }

  const char* next_ = json_document().data();
  const char* chunk_end_ = next_ + 5;
  Wait wait_;
};

template <class Stream>
struct StreamIterator {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char& operator*() const { return stream->Peek(); }
  StreamIterator& operator++() { return stream->Take(), *this; }
  // `other` is always the end.
  bool operator==(const StreamIterator& /*other*/) const { return stream->Peek() == '\0'; }
  bool operator!=(const StreamIterator& other) const { return !(*this == other); }

  Stream* stream;
};

// The parsers return the number of records, which are the objects of the document.
template <class Wait>
long parse_with_nlohmann(Wait wait) {
  ChunkedStream stream(wait);
  const StreamIterator<decltype(stream)> iterator{&stream};
  return static_cast<long>(nlohmann::json::parse(iterator, iterator).size()) - 1;
}

struct ObjectCounter : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ObjectCounter> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): rapidjson calls it statically
  bool StartObject() { return ++count, true; }
  long count = 0;
};

template <class Wait>
long parse_with_rapidjson(Wait wait) {
  ChunkedStream stream(wait);
  ObjectCounter counter;
  rapidjson::Reader reader;
  return reader.Parse(stream, counter) ? counter.count : -1;
}

// Returns the number of keys that are at their sorted index. No key is negative.
template <class Wait>
long sort_keys(long key_count, Wait wait) {
  std::vector<int> keys = make_shuffled_keys(key_count);
  restart_clock();
  std::sort(keys.begin(), keys.end(), [&wait](int left, int right) {
    if (left < 0) wait();
    return left < right;
  });
  pause_clock();
  long sorted_count = 0;
  for (long index = 0; index < key_count; ++index) sorted_count += keys[index] == index ? 1 : 0;
  return sorted_count;
}

}  // namespace bench
