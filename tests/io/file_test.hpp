// read_file and write_file.
#pragma once

#include "support.hpp"

#include <sys/resource.h>

namespace test {

class File : public testing::Test {
 public:
  TemporaryDirectory directory;
  const std::string path = directory.get_path("file");
};

TEST_F(File, RoundTripsBinaryEmptyAndUnsizedContents) {
  run([this](Scope& /*scope*/) {
    for (const std::string& contents : {make_pattern(large_size + 1), std::string()}) {
      io::write_file(path, contents);
      EXPECT_TRUE(io::read_file(path) == contents);
    }
    EXPECT_EQ(io::read_file("/proc/self/status").substr(0, 5), "Name:");
  });
  EXPECT_EQ(count_entries(directory.path), 1);
}

TEST_F(File, KeepsPermissionsAndAppliesTheUmaskToANewFile) {
  run([this](Scope& /*scope*/) {
    const mode_t previous_mask = umask(027);
    io::write_file(path, "new");
    EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
    fs::permissions(path, fs::perms{0755});
    const uid_t owner = geteuid() == 0 ? 12345 : geteuid();
    EXPECT_EQ(chown(path.c_str(), owner, getegid()), 0);
    io::write_file(path, "replaced");
    umask(previous_mask);
    struct stat status{};
    stat(path.c_str(), &status);
    EXPECT_EQ(status.st_mode & 07777U, 0755U);
    EXPECT_EQ(status.st_uid, owner);
  });
}

TEST_F(File, FollowsSymbolicLinksEvenToAMissingTarget) {
  const std::string link = directory.get_path("links/outer");
  fs::create_directory(directory.path / "links");
  fs::create_symlink(directory.path / "links/inner", link);
  fs::create_symlink("../file", directory.path / "links/inner");
  run([&](Scope& /*scope*/) {
    for (const char* const contents : {"created", "replaced"}) {
      io::write_file(link, contents);
      EXPECT_EQ(io::read_file(path), contents);
    }
  });
  EXPECT_TRUE(fs::is_symlink(link) && fs::is_symlink(directory.path / "links/inner"));
}

TEST_F(File, AFailedWriteLeavesTheOldContentsAndNoTemporaryFile) {
  ASSERT_NE(std::signal(SIGXFSZ, SIG_IGN), SIG_ERR);
  run([this](Scope& /*scope*/) {
    io::write_file(path, "old");
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small_limit{100'000, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small_limit);
    expect_failure(std::errc::file_too_large, "write_file '" + path + "'",
                   [this] { io::write_file(path, make_pattern(large_size)); });
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_EQ(io::read_file(path), "old");
  });
  EXPECT_EQ(count_entries(directory.path), 1);
}

TEST_F(File, ReadersAndCancellationSeeTheOldOrTheNewContents) {
  run([this](Scope& scope) {
    const std::array contents{std::string(large_size, 'a'), std::string(large_size + 1, 'b')};
    io::write_file(path, contents[0]);
    std::size_t written_index = 0;
    for (int round = 0; round < 8; ++round) {
      const fermata::Job writer = start(scope, [&] {
        io::write_file(path, contents[1 - written_index]);
        written_index = 1 - written_index;
      });
      if (round % 2 == 0) {
        const std::string seen = io::read_file(path);
        EXPECT_TRUE(seen == contents[0] || seen == contents[1]);
      }
      fermata::delay(200us * round);
      writer.cancel_and_join();
      EXPECT_TRUE(io::read_file(path) == contents[written_index]);
    }
  });
  EXPECT_EQ(count_entries(directory.path), 1);
}

TEST_F(File, AFifoIsNotReplacedAndBlocksNeitherTheCallerNorCancellation) {
  ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
  ASSERT_NE(std::signal(SIGPIPE, SIG_DFL), SIG_ERR);
  run([this](Scope& scope) {
    const std::string data = make_pattern(large_size);
    EXPECT_TRUE(times_out([this] { io::read_file(path); }));
    EXPECT_TRUE(times_out([this] { io::write_file(path, "x"); }));
    const fermata::Job writer = launch(scope, [&] { io::write_file(path, data); });
    EXPECT_TRUE(io::read_file(path) == data);
    writer.join();

    const fermata::Job closer = launch(scope, [this] {
      const int reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
      io::wait_readable(reader);
      close(reader);
    });
    expect_failure(std::errc::broken_pipe, path, [&] { io::write_file(path, data); });
    closer.join();
  });
  EXPECT_TRUE(fs::is_fifo(path));
}

TEST_F(File, ALinkToAnOpenDescriptorWritesToThatDescriptor) {
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT, 0600);
  const std::string link = directory.get_path("stdout");
  fs::create_symlink("/proc/self/fd/" + std::to_string(descriptor), link);
  run([&](Scope& /*scope*/) {
    EXPECT_EQ(write(descriptor, "1", 1), 1);
    io::write_file(link, "2");
    EXPECT_EQ(write(descriptor, "3", 1), 1);
    EXPECT_EQ(io::read_file(path), "123");
  });
  close(descriptor);
}

TEST_F(File, ErrorsNameTheOperationAndThePath) {
  run([this](Scope& /*scope*/) {
    const auto missing = std::errc::no_such_file_or_directory;
    expect_failure(missing, "read_file '" + path + "'", [this] { io::read_file(path); });
    expect_failure(missing, "write_file '" + path + "/x'",
                   [this] { io::write_file(path + "/x", ""); });
    expect_failure(std::errc::is_a_directory, directory.path,
                   [this] { io::read_file(directory.path); });
    expect_failure(std::errc::is_a_directory, directory.path,
                   [this] { io::write_file(directory.path, ""); });
    expect_failure(std::errc::invalid_argument, path, [this] { io::write_file(path + '\0', ""); });
  });
  EXPECT_EQ(count_entries(directory.path), 0);
}

}  // namespace test
