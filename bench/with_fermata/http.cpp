#include <cstddef>
#include <string_view>

#include "../http_sample.hpp"
#include "../peer.hpp"

namespace bench::with_fermata {
namespace {

long parse(long size) {
  const std::string_view bytes = http_requests();
  const auto chunk_size = static_cast<std::size_t>(size);
  long sum = 0;
  http::Connection connection([&](const http::Request& request) { sum += weight(request); });
  for (std::size_t start = 0; start < bytes.size(); start += chunk_size) {
    connection.feed(bytes.substr(start, chunk_size));
  }
  connection.close();
  return sum;
}

const Peer peer("Fermata", {{"http", parse}});

}  // namespace
}  // namespace bench::with_fermata
