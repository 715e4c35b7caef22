// Whole files, read and written on dispatchers::io().
#pragma once

#include <fermata/io/file_system.hpp>
#include <fermata/io/readiness.hpp>
#include <fermata/platform/delay.hpp>
#include <fermata/platform/thread_pool.hpp>
#include <fermata/structured/scopes.hpp>

namespace fermata::io {

// A regular file is always ready, so for one the waits below only check for cancellation.

FERMATA_SUSPEND inline std::string read_file(const std::string& path) {
  return fermata::with_context(dispatchers::io(), [&path] {
    detail::FileReader reader(path);
    do {
      io::wait_readable(reader.get_descriptor());
    } while (reader.read_chunk());
    return std::move(reader.contents);
  });
}

// Replaces the file atomically, and keeps its permissions. A symbolic link is followed. If the call
// throws, the file is unchanged.
FERMATA_SUSPEND inline void write_file(const std::string& path, std::string_view text) {
  fermata::with_context(dispatchers::io(), [&path, &text] {
    detail::FileWriter writer(path);
    while (!writer.try_open()) fermata::delay(std::chrono::milliseconds(5));
    while (!text.empty()) {
      io::wait_writable(writer.get_descriptor());
      text.remove_prefix(writer.write_chunk(text));
    }
    if (!writer.has_temporary_file()) return;
    writer.synchronize();
    fermata::ensure_active();
    writer.commit();
  });
}

}  // namespace fermata::io
