// Data that arrives at a closed socket resets the connection, which discards what has not been
// sent.
#pragma once

#include <fermata/io/tcp.hpp>
#include <fermata/platform/timeout.hpp>

#include <fcntl.h>

#include <array>

namespace fermata::detail {

FERMATA_SUSPEND inline void discard_input(io::TcpStream& stream) {
  constexpr int max_read_count = 64;
  std::array<char, 1024> chunk{};
  for (int count = 0; count < max_read_count; ++count) {
    if (stream.read_some(chunk.data(), chunk.size()) == 0) return;
  }
}

// Ends the stream for the peer, but keeps a duplicate of the socket open on the background thread
// until the peer closes, sends more than a little, or has had 30 seconds.
inline void start_lingering_close(const StreamState& state) {
  UniqueDescriptor duplicate(::fcntl(state.get_number(), F_DUPFD_CLOEXEC, 0));
  if (!duplicate || ::shutdown(duplicate.get(), SHUT_WR) != 0) return;
  io::TcpStream lingering(DescriptorHandle(new StreamState(std::move(duplicate), state.address)));
  fermata::start_coroutine(
      [stream = std::move(lingering)]() mutable {
        fermata::with_timeout(std::chrono::seconds(30), [&stream] { discard_input(stream); });
      },
      [](const Result<void>& /*result*/) {});
}

}  // namespace fermata::detail
