// Searches the files under a directory on a thread pool, and prints matching lines as they are
// found.
//
//   file_search TEXT DIRECTORY [MOST_MATCHES]
//
// At the last match that was asked for, the walk and the searches in progress are cancelled.
#include <fermata/fermata.hpp>

#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <string>

namespace {

namespace fs = std::filesystem;

fermata::Flow<fs::path> files_under(const fs::path& directory) {
  return fermata::flow<fs::path>([directory](fermata::Emit<fs::path>& send) {
    const auto options = fs::directory_options::skip_permission_denied;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory, options)) {
      if (entry.is_regular_file()) send(entry.path());
    }
  });
}

fermata::Flow<std::string> matches_in(const fs::path& file, const std::string& text) {
  return fermata::flow<std::string>([file, text](fermata::Emit<std::string>& send) {
    std::ifstream stream(file);
    if (!stream) static_cast<void>(std::fprintf(stderr, "cannot read %s\n", file.c_str()));
    std::string line;
    for (long number = 1; std::getline(stream, line); ++number) {
      fermata::ensure_active();
      if (line.find(text) == std::string::npos) continue;
      send(file.string() + ":" + std::to_string(number) + ": " + line);
    }
  });
}

}  // namespace

[[suspend]] int main(int argc, char** argv) {
  std::size_t most = fermata::unlimited;
  const std::string limit = argc == 4 ? argv[3] : "";
  const char* const end = limit.data() + limit.size();
  if (argc != 3 && (limit.empty() || std::from_chars(limit.data(), end, most).ptr != end)) {
    static_cast<void>(std::fputs("usage: file_search TEXT DIRECTORY [MOST_MATCHES]\n", stderr));
    return 2;
  }
  const std::string text = argv[1];
  try {
    files_under(argv[2])
        .flat_map_merge([&text](const fs::path& file) { return matches_in(file, text); })
        .flow_on(fermata::dispatchers::io())
        .take(most)
        .collect([](const std::string& match) { std::puts(match.c_str()); });
  } catch (const fs::filesystem_error& error) {
    static_cast<void>(std::fprintf(stderr, "file_search: %s\n", error.what()));
    return 1;
  }
  return 0;
}
