// The blocking system calls behind read_file and write_file.
#pragma once

#include <fermata/io/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace fermata::detail {

// Cancellation is checked between chunks.
inline constexpr std::size_t file_chunk_size = std::size_t{1} << 20U;

// The path that the user gave, for system calls and their error messages.
class FilePath {
 public:
  FilePath(const char* action, const std::string& path) : action_(action), path_(path) {
    if (path.find('\0') != std::string::npos) throw_error(EINVAL);
  }

  [[nodiscard]] const char* get() const noexcept { return path_.c_str(); }

  [[noreturn]] void throw_error(int error) const {
    throw std::system_error(to_error_code(error), std::string(action_) + " '" + get() + "'");
  }

  // Returns the result of a system call unless that is -1.
  template <class Result>
  Result check(Result result) const {  // NOLINT(modernize-use-nodiscard)
    if (result == -1) throw_error(errno);
    return result;
  }

 private:
  const char* action_;
  const std::string& path_;
};

// With O_NONBLOCK, a FIFO or a terminal does not hold the thread. It has no effect on other files.
inline UniqueDescriptor open_file(const char* path, int flags, mode_t mode = 0) noexcept {
  return UniqueDescriptor(retry_on_interrupt(
      [&] { return ::open(path, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, mode); }));
}

class FileReader {
 public:
  explicit FileReader(const std::string& path)
      : path_("read_file", path), file_(open_file(path_.get(), O_RDONLY)) {
    struct stat status{};
    path_.check(::fstat(path_.check(file_.get()), &status));
    if (S_ISREG(status.st_mode)) contents.reserve(static_cast<std::size_t>(status.st_size) + 1);
  }

  [[nodiscard]] int get_descriptor() const noexcept { return file_.get(); }

  // False at the end of the file. The size that fstat reports is only a hint, as in /proc.
  bool read_chunk() {
    constexpr std::size_t growth_size = std::size_t{64} * 1024;
    const std::size_t offset = contents.size();
    const std::size_t spare_size = contents.capacity() - offset;
    const std::size_t size = spare_size != 0 ? std::min(spare_size, file_chunk_size) : growth_size;
    contents.resize(offset + size);
    const ssize_t read_size =
        retry_on_interrupt([&] { return ::read(file_.get(), &contents[offset], size); });
    if (read_size == -1 && errno != EAGAIN) path_.throw_error(errno);
    contents.resize(offset + static_cast<std::size_t>(std::max<ssize_t>(read_size, 0)));
    return read_size != 0;
  }

  std::string contents;

 private:
  FilePath path_;
  UniqueDescriptor file_;
};

// A write to a pipe with no reader fails with EPIPE, and its SIGPIPE is consumed.
inline ssize_t write_without_sigpipe(int descriptor, std::string_view data) noexcept {
  sigset_t sigpipe_set;
  sigset_t previous_mask;
  sigemptyset(&sigpipe_set);
  sigaddset(&sigpipe_set, SIGPIPE);
  ::pthread_sigmask(SIG_BLOCK, &sigpipe_set, &previous_mask);
  const ssize_t size =
      retry_on_interrupt([&] { return ::write(descriptor, data.data(), data.size()); });
  const int error = errno;
  const timespec no_wait{};
  if (size != static_cast<ssize_t>(data.size())) ::sigtimedwait(&sigpipe_set, nullptr, &no_wait);
  ::pthread_sigmask(SIG_SETMASK, &previous_mask, nullptr);
  errno = error;
  return size;
}

// Writes a temporary file, which `commit` renames over the target. A device or a FIFO cannot be
// replaced, and is written directly.
class FileWriter {
 public:
  explicit FileWriter(const std::string& path) : path_("write_file", path) {
    struct stat status{};
    if (::stat(path_.get(), &status) == 0) {
      previous_status_ = status;
    } else if (errno != ENOENT || path.empty()) {
      path_.throw_error(errno);
    }
    if (previous_status_ && !S_ISREG(status.st_mode)) return;
    target_ = follow_symbolic_links();
    if (previous_status_ && is_descriptor_link(target_)) {
      // Replacing the file would send the process's later output to an unlinked inode.
      const int number = std::stoi(target_.substr(get_directory(target_).size()));
      file_ = UniqueDescriptor(path_.check(::fcntl(number, F_DUPFD_CLOEXEC, 0)));
      return;
    }
    // A rename would ignore the file's own permissions.
    if (previous_status_) path_.check(::faccessat(AT_FDCWD, path_.get(), W_OK, AT_EACCESS));
    create_temporary_file();
  }
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  ~FileWriter() {
    if (has_temporary_file()) ::unlink(temporary_path_.c_str());
  }

  // False while the target is a FIFO with no reader.
  bool try_open() {
    if (file_) return true;
    file_ = open_file(path_.get(), O_WRONLY);
    if (!file_ && errno == ENXIO && S_ISFIFO(previous_status_->st_mode)) return false;
    path_.check(file_.get());
    return true;
  }

  [[nodiscard]] int get_descriptor() const noexcept { return file_.get(); }

  // Returns the number of bytes written.
  std::size_t write_chunk(std::string_view data) {
    const ssize_t size = write_without_sigpipe(file_.get(), data.substr(0, file_chunk_size));
    return size == -1 && errno == EAGAIN ? 0 : static_cast<std::size_t>(path_.check(size));
  }

  // A device or a FIFO needs neither `synchronize` nor `commit`.
  [[nodiscard]] bool has_temporary_file() const noexcept { return !temporary_path_.empty(); }

  // Afterwards a crash cannot leave the new name with part of the data.
  void synchronize() const {
    if (previous_status_) copy_permissions(*previous_status_);
    path_.check(::fsync(file_.get()));
  }

  void commit() {
    path_.check(::rename(temporary_path_.c_str(), target_.c_str()));
    temporary_path_.clear();
    // The file has been replaced, so a directory that cannot be read or synchronized is no failure.
    const UniqueDescriptor directory = open_file((get_directory(target_) + ".").c_str(), O_RDONLY);
    if (directory) ::fsync(directory.get());
  }

 private:
  // With its last slash, or empty.
  static std::string get_directory(const std::string& path) {
    return path.substr(0, path.rfind('/') + 1);
  }

  // Whether `path` is in /dev/fd, to which /dev/stdout and /proc/self/fd lead.
  static bool is_descriptor_link(const std::string& path) {
    char directory[PATH_MAX];
    char descriptor_directory[PATH_MAX];
    return ::realpath((get_directory(path) + ".").c_str(), directory) != nullptr &&
           ::realpath("/dev/fd", descriptor_directory) != nullptr &&
           std::string_view(directory) == descriptor_directory;
  }

  // Unlike realpath, it also follows a link whose target does not exist yet.
  [[nodiscard]] std::string follow_symbolic_links() const {
    constexpr int max_link_count = 40;
    std::string path = path_.get();
    for (int link_count = 0; link_count <= max_link_count; ++link_count) {
      if (is_descriptor_link(path)) return path;
      char link[PATH_MAX];
      const ssize_t size = ::readlink(path.c_str(), link, sizeof link);
      if (size == -1 && (errno == EINVAL || (errno == ENOENT && !previous_status_))) return path;
      path_.check(size);
      path = link[0] == '/' ? std::string() : get_directory(path);
      path.append(link, static_cast<std::size_t>(size));
    }
    path_.throw_error(ELOOP);
  }

  // mkstemp would ignore the umask and the directory's default ACL, which apply to a new file.
  void create_temporary_file() {
    static std::atomic<unsigned long> next_index{0};
    const std::string prefix = get_directory(target_) + ".fermata-" + std::to_string(::getpid());
    std::string path;
    do {
      path = prefix + "-" + std::to_string(next_index++) + ".tmp";
      file_ = open_file(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, previous_status_ ? 0600 : 0666);
    } while (!file_ && errno == EEXIST);
    path_.check(file_.get());
    temporary_path_ = std::move(path);
  }

  // Only a privileged process can keep another user as the owner. What the old owner or group was
  // granted is not granted to a new one.
  void copy_permissions(const struct stat& status) const {
    mode_t mode = status.st_mode & 07777U;
    if (::fchown(file_.get(), status.st_uid, static_cast<gid_t>(-1)) != 0) mode &= ~mode_t{S_ISUID};
    if (::fchown(file_.get(), static_cast<uid_t>(-1), status.st_gid) != 0) {
      mode &= ~mode_t{S_ISGID | S_IRWXG} | ((mode & S_IRWXO) << 3U);
    }
#ifdef __linux__
    constexpr const char* acl_name = "system.posix_acl_access";
    std::string acl(std::size_t{64} * 1024, '\0');  // XATTR_SIZE_MAX
    const ssize_t size = ::getxattr(target_.c_str(), acl_name, acl.data(), acl.size());
    if (size > 0) {
      path_.check(
          ::fsetxattr(file_.get(), acl_name, acl.data(), static_cast<std::size_t>(size), 0));
    } else {
      ::fremovexattr(file_.get(), acl_name);  // one that came from the directory's default ACL
    }
#endif
    path_.check(::fchmod(file_.get(), mode));
  }

  FilePath path_;
  std::optional<struct stat> previous_status_;
  std::string target_;
  std::string temporary_path_;  // empty unless that file exists
  UniqueDescriptor file_;
};

}  // namespace fermata::detail
