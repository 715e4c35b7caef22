// Each entry of the tool's table of diagnostics must appear in an expectation of reject/.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>
#include <string>
#include <vector>

namespace {

struct TableEntry {
  const char* severity;
  const char* id;
  const char* format;
};

constexpr TableEntry table[] = {
#define FERMATA_DIAGNOSTIC(severity, id, format) {#severity, #id, format},
#include "diagnostics/table.def"
};

// Translates %select{a|b}0, %s0, %q0 and %0.
std::regex translate_format(const TableEntry& entry) {
  std::string pattern = std::string(entry.severity) + ": " + entry.format + "$";
  const std::pair<const char*, const char*> replacements[] = {{R"([\\.*+?()\[\]^])", R"(\$&)"},
                                                              {R"(%select\{)", "(?:"},
                                                              {R"(\}\d)", ")"},
                                                              {R"([{}])", R"(\$&)"},
                                                              {R"(%s\d)", "s?"},
                                                              {R"(%q?\d)", ".+"}};
  for (const auto& [from, to] : replacements) {
    pattern = std::regex_replace(pattern, std::regex(from), to);
  }
  return std::regex(pattern);
}

std::vector<std::string> read_expected_lines() {
  std::vector<std::string> lines;
  for (const auto& file : std::filesystem::directory_iterator(FERMATA_REJECT_DIRECTORY)) {
    if (file.path().extension() != ".expected") continue;
    std::ifstream stream(file.path());
    for (std::string line; std::getline(stream, line);) lines.push_back(line);
  }
  return lines;
}

TEST(Diagnostics, EachHasARejectCase) {
  const std::vector<std::string> lines = read_expected_lines();
  for (const TableEntry& entry : table) {
    const std::regex pattern = translate_format(entry);
    const auto matches = [&](const std::string& line) { return std::regex_search(line, pattern); };
    EXPECT_TRUE(std::any_of(lines.begin(), lines.end(), matches))
        << "no reject case expects diag::" << entry.id;
  }
}

}  // namespace
