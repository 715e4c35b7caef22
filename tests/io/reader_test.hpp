// BufferedReader.
#pragma once

#include "support.hpp"

namespace test {

[[suspend]] inline std::string read_line_or_end(io::BufferedReader& reader) {
  return reader.read_line().value_or("<end>");
}

TEST(BufferedReader, SplitsLinesAndMixesWithOtherReads) {
  run([](Scope& /*scope*/) {
    Connection pair = connect_pair();
    io::BufferedReader reader(pair.server);
    const std::string long_line(40'000, 'x');
    pair.client.write_all("one\r\n\ntwo\r\r\n123456" + long_line + "\nlast");
    pair.client.close();
    EXPECT_EQ(read_line_or_end(reader), "one");
    EXPECT_EQ(read_line_or_end(reader), "");
    EXPECT_EQ(read_line_or_end(reader), "two\r");
    std::string digits(4, ' ');
    reader.read_exact(digits.data(), 2);
    EXPECT_EQ(reader.read_some(&digits[2], 2), 2U);
    io::TcpStream moved = std::move(pair.server);
    EXPECT_EQ(digits + read_text(moved, 2), "123456");
    EXPECT_TRUE(read_line_or_end(reader) == long_line);
    EXPECT_EQ(read_line_or_end(reader), "last");
    EXPECT_EQ(read_line_or_end(reader), "<end>");
  });
}

TEST(BufferedReader, CancelledReadsLoseNoBytes) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    io::BufferedReader reader(pair.server);
    deliver(pair.client, pair.server, "hel");
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { reader.read_line(); }));
    EXPECT_EQ(reader.get_buffered(), "hel");
    deliver(pair.client, pair.server, "lo\r");
    std::array<char, 10> record{};
    EXPECT_TRUE(
        cancel_at_first_wait(scope, [&] { reader.read_exact(record.data(), record.size()); }));
    EXPECT_TRUE(times_out([&] { reader.read_line(); }));
    pair.client.write_all("\n");
    EXPECT_EQ(read_line_or_end(reader), "hello");
  });
}

TEST(BufferedReader, RejectsALineBeyondTheLimitWithoutWaitingForItsEnd) {
  run([](Scope& scope) {
    Connection pair = connect_pair();
    io::BufferedReader reader(pair.server, 4);
    deliver(pair.client, pair.server, "1234\r");
    EXPECT_TRUE(cancel_at_first_wait(scope, [&] { reader.read_line(); }));
    pair.client.write_all("\n12345");
    EXPECT_EQ(read_line_or_end(reader), "1234");
    expect_failure(io::Error::line_too_long,
                   "at most 4 bytes from 127.0.0.1:", [&] { reader.read_line(); });
    EXPECT_EQ(read_text(pair.server, 5), "12345");
    pair.client.write_all("12345\n");
    expect_failure(io::Error::line_too_long, "", [&] { reader.read_line(); });
  });
}

}  // namespace test
