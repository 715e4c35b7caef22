// Reads one file of records for each compiler, checks them, and prints the table in Markdown.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "workloads.hpp"

namespace bench {
namespace {

constexpr std::string_view fermata = "Fermata";

// By peer.
using Figures = std::map<std::string, double, std::less<>>;

struct Column {
  std::string compiler;
  std::map<const Workload*, Figures> figures;
};

[[noreturn]] void fail(const std::string& message) {
  std::cerr << message << '\n';
  std::exit(EXIT_FAILURE);
}

const Workload& workload_named(const std::string& name) {
  for (const Workload& workload : all_workloads()) {
    if (workload.name == name) return workload;
  }
  fail("there is no workload named " + name);
}

// The file is named after its compiler.
Column read_column(const std::string& path) {
  Column column{path.substr(path.rfind('/') + 1), {}};
  std::ifstream file(path);
  if (!file) fail("cannot read " + path);
  std::map<std::pair<const Workload*, std::string>, std::vector<double>> repetitions;
  for (std::string name; file >> name;) {
    std::string peer;
    double total = 0;
    long checksum = 0;
    if (!(std::getline(file >> std::ws, peer, '\t') >> total >> checksum) || total <= 0) {
      fail("a record is broken in " + path);
    }
    const Workload& workload = workload_named(name);
    workload.check(peer, checksum);
    repetitions[{&workload, peer}].push_back(total / static_cast<double>(workload.operations));
  }
  for (auto& [key, figures] : repetitions) {
    std::sort(figures.begin(), figures.end());
    // As a rule, noise only ever adds.
    column.figures[key.first][key.second] =
        figures[key.first->has(by_median) ? figures.size() / 2 : 0];
  }
  return column;
}

// The named peer, or the best one. Null if it did not take part.
const Figures::value_type* find_peer(const Figures& figures, std::string_view name) {
  const Figures::value_type* found = nullptr;
  for (const Figures::value_type& entry : figures) {
    if (entry.first == fermata || (!name.empty() && entry.first != name)) continue;
    if (found == nullptr || entry.second < found->second) found = &entry;
  }
  return found;
}

// With at most three digits, unless it is larger.
std::string rounded(double number) {
  const int decimals = int{number < 100} + int{number < 10} + int{number < 1};
  std::array<char, 32> text{};
  static_cast<void>(std::snprintf(text.data(), text.size(), "%.*f", decimals, number));
  return text.data();
}

std::string cells(const Figures& figures, const Goal& goal) {
  const auto own = figures.find(fermata);
  if (own == figures.end()) return " | | |";
  const Figures::value_type* const peer = find_peer(figures, goal.peer);
  if (peer == nullptr) return " " + rounded(own->second) + " | | |";
  const double ratio = peer->second / own->second;
  const std::string mark = ratio < goal.factor ? "**" : "";
  return " " + rounded(own->second) + " | " + peer->first + " " + rounded(peer->second) + " | " +
         mark + rounded(ratio) + mark + " |";
}

// One row against the best peer, and one for each goal that names another.
void print_rows(const Workload& workload, std::vector<Column>& columns) {
  const auto in_all = [&](auto holds) {
    return std::all_of(columns.begin(), columns.end(),
                       [&](Column& column) { return holds(column.figures[&workload]); });
  };
  if (in_all([](const Figures& figures) { return figures.count(fermata) == 0; })) return;

  std::vector<Goal> rows{{{}, 0}};
  for (const Goal& goal : workload.goals) {
    if (in_all([&](const Figures& all) { return find_peer(all, goal.peer) == nullptr; })) continue;
    if (in_all(
            [&](const Figures& all) { return find_peer(all, goal.peer) == find_peer(all, {}); })) {
      rows.front().factor = std::max(rows.front().factor, goal.factor);
    } else {
      rows.push_back(goal);
    }
  }
  const bool has_peer = !in_all([](const Figures& all) { return find_peer(all, {}) == nullptr; });
  if (rows.front().factor == 0) rows.front().factor = 1;

  for (const Goal& goal : rows) {
    std::cout << "| " << (goal.peer.empty() ? workload.title : "the same") << " |";
    for (Column& column : columns) std::cout << cells(column.figures[&workload], goal);
    std::cout << (has_peer ? " " + rounded(goal.factor) : "") << " |\n";
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::vector<bench::Column> columns;
  for (int index = 1; index < argc; ++index) columns.push_back(bench::read_column(argv[index]));
  std::string rule = "|---|";
  std::cout << "| Workload |";
  for (const bench::Column& column : columns) {
    std::cout << ' ' << column.compiler << ": Fermata | Peer | Ratio |";
    rule += "--:|--:|--:|";
  }
  std::cout << " Goal |\n" << rule << "--:|\n";
  for (const bench::Workload& workload : bench::all_workloads()) print_rows(workload, columns);
}
