#include "emit/target_view.h"

#include <clang/Basic/FileManager.h>

#include "frontend/prescan.h"

namespace fermata {
namespace {

using FileKey = llvm::sys::fs::UniqueID;
using Locations =
    std::map<std::pair<FileKey, unsigned>, clang::FileEntryRef>;  // by file and offset

std::map<FileKey, std::vector<clang::FileID>> entries_by_file(const Tokens& tokens) {
  std::map<FileKey, std::vector<clang::FileID>> entries;
  for (const Inclusion& inclusion : tokens.inclusions()) {
    if (inclusion.entered.isValid()) {
      entries[inclusion.file.getUniqueID()].push_back(inclusion.entered);
    }
  }
  return entries;
}

Locations find_clue_locations(const ParsedUnit& unit, const llvm::StringSet<>& names,
                              const std::set<clang::FileID>& files) {
  const clang::SourceManager& sources = unit.context.getSourceManager();
  const Tokens& tokens = unit.tokens;
  std::vector<TokenIndex> trigger_tokens = find_trigger_tokens(unit);
  for (TokenIndex token = 0; token < tokens.size() && !names.empty(); ++token) {
    if (tokens.is(token, tok::identifier) && tokens.is(token + 1, tok::l_paren, tok::less) &&
        files.count(sources.getDecomposedExpansionLoc(tokens.location(token)).first) != 0 &&
        names.contains(tokens.text(token))) {
      trigger_tokens.push_back(token);
    }
  }
  Locations locations;
  for (const TokenIndex token : trigger_tokens) {
    const auto [id, offset] = sources.getDecomposedExpansionLoc(tokens.location(token));
    if (const clang::OptionalFileEntryRef file = sources.getFileEntryRefForID(id)) {
      locations.emplace(std::pair(file->getUniqueID(), offset), *file);
    }
  }
  return locations;
}

}  // namespace

TargetView::TargetView(const ParsedUnit& unit, const ParsedUnit& target)
    : unit_(unit), target_(target) {
  counterparts_[unit.context.getSourceManager().getMainFileID()] =
      target.context.getSourceManager().getMainFileID();
  auto target_entries = entries_by_file(target.tokens);
  for (const auto& [file, entries] : entries_by_file(unit.tokens)) {
    for (const auto& [ours, theirs] : llvm::zip(entries, target_entries[file])) {
      counterparts_[ours] = theirs;
    }
  }
}

clang::SourceLocation TargetView::counterpart(clang::SourceLocation where) const {
  const auto [file, offset] = unit_.context.getSourceManager().getDecomposedLoc(where);
  const auto found = counterparts_.find(file);
  if (found == counterparts_.end()) return {};
  return target_.context.getSourceManager().getComposedLoc(found->second, offset);
}

bool TargetView::skips(clang::SourceLocation where) const {
  const clang::SourceLocation there = counterpart(where);
  return there.isInvalid() || target_.tokens.is_skipped(there);
}

const Inclusion* TargetView::inclusion_at(clang::SourceLocation hash) const {
  return target_.tokens.inclusion_at(counterpart(hash));
}

bool TargetView::has_same_definition(const MacroUse& use) const {
  return target_.macros.get_definition(use.name, counterpart(use.invocation)) == use.definition;
}

bool TargetView::contains_tokens(TokenRange range) const {
  const auto matches_at = [&](TokenIndex start) {
    for (TokenIndex ours = range.begin, theirs = start; ours < range.end; ++ours, ++theirs) {
      if (target_.tokens.kind(theirs) != unit_.tokens.kind(ours) ||
          target_.tokens.text(theirs) != unit_.tokens.text(ours)) {
        return false;
      }
    }
    return true;
  };
  return llvm::any_of(llvm::seq(TokenIndex{0}, target_.tokens.size()), matches_at);
}

std::vector<clang::SourceLocation> TargetView::find_unseen_trigger_tokens(
    const llvm::StringSet<>& names, const std::set<clang::FileID>& files) const {
  if (&unit_ == &target_) return {};
  clang::SourceManager& sources = unit_.context.getSourceManager();
  std::set<clang::FileID> target_files;
  for (const auto& [ours, theirs] : counterparts_) {
    if (files.count(ours) != 0) target_files.insert(theirs);
  }
  const Locations seen = find_clue_locations(unit_, names, files);
  std::vector<clang::SourceLocation> unseen;
  for (const auto& [location, file] : find_clue_locations(target_, names, target_files)) {
    if (seen.count(location) != 0) continue;
    if (const auto own = sources.getFileManager().getOptionalFileRef(file.getName())) {
      const clang::FileID id = sources.getOrCreateFileID(*own, clang::SrcMgr::C_User);
      unseen.push_back(sources.getComposedLoc(id, location.second));
    }
  }
  return unseen;
}

}  // namespace fermata
