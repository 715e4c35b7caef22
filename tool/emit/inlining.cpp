#include "emit/inlining.h"
#include "diagnostics/table.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace fermata {

Inlining::Inlining(const ParsedUnit& unit, const TargetView& target_view, SourceFiles& files,
                   const std::set<clang::FileID>& edited, bool may_embed_forced)
    : unit_(unit),
      sources_(unit.context.getSourceManager()),
      target_view_(target_view),
      files_(files),
      may_embed_forced_(may_embed_forced) {
  for (const clang::FileID file : edited) inline_with_includers(file);
  edited_ = inlined_;

  // A compiler may still read the forced headers that are not inlined, and these may need the
  // others.
  bool follows_edits = false;
  for (const Inclusion* forced : embedded_forced_headers()) {
    follows_edits = follows_edits || leads_to_edits(forced->entered);
    if (follows_edits && !sources_.isInSystemHeader(sources_.getLocForStartOfFile(forced->entered)))
      inline_with_includers(forced->entered);
  }

  const bool has_prefix_map = !unit.context.getLangOpts().MacroPrefixMap.empty();
  std::size_t before = 0;
  do {
    before = inlined_.size();
    for (const Inclusion& inclusion : unit.tokens.inclusions()) {
      const clang::FileID includer = sources_.getFileID(inclusion.hash);
      // #pragma once does not know that a file was inlined, so later includes of it must go.
      if (is_repeat_of_inlined(inclusion)) inline_with_includers(includer);
      // A prefix map asks for an output that does not name the directory of the sources.
      if (has_prefix_map && inclusion.entered.isValid() && is_written_out(includer) &&
          needs_full_path(inclusion) && is_mapped(inclusion.file.getName())) {
        inline_with_includers(inclusion.entered);
      }
    }
  } while (before != inlined_.size());
}

void Inlining::inline_with_includers(clang::FileID file) {
  while (file != sources_.getMainFileID() && sources_.getFileEntryRefForID(file) &&
         inlined_.insert(file).second) {
    const clang::FileEntryRef entry = *sources_.getFileEntryRefForID(file);
    if (unit_.tokens.has_pragma_once(entry)) inlined_once_.insert(&entry.getFileEntry());
    const clang::FileID includer =
        sources_.getDecomposedExpansionLoc(sources_.getIncludeLoc(file)).first;
    if (!sources_.getFileEntryRefForID(includer)) {
      embeds_forced_ = true;
      if (!may_embed_forced_) {
        unit_.reporter.report(sources_.getLocForStartOfFile(file),
                              diag::err_forced_header_needs_lowering, entry.getName());
      }
    }
    file = includer;
  }
}

bool Inlining::is_written_out(clang::FileID includer) const {
  return includer == sources_.getMainFileID() || is_inlined(includer) ||
         (embeds_forced_ && !sources_.getFileEntryRefForID(includer));
}

// Clang turns -include into #include, and -imacros into a directive of its own.
bool Inlining::is_forced(const Inclusion& inclusion) const {
  const auto [file, offset] = sources_.getDecomposedLoc(inclusion.hash);
  return !sources_.getFileEntryRefForID(file) &&
         sources_.getBufferData(file).drop_front(offset).starts_with("#include");
}

std::vector<const Inclusion*> Inlining::embedded_forced_headers() const {
  std::vector<const Inclusion*> headers;
  for (const Inclusion& inclusion : unit_.tokens.inclusions()) {
    if (embeds_forced_ && inclusion.entered.isValid() && is_forced(inclusion)) {
      headers.push_back(&inclusion);
    }
  }
  return headers;
}

bool Inlining::is_repeat_of_inlined(const Inclusion& inclusion) const {
  return inclusion.entered.isInvalid() && inlined_once_.count(&inclusion.file.getFileEntry()) != 0;
}

// The output lies in another directory than the includer, which may be that of the input.
bool Inlining::needs_full_path(const Inclusion& inclusion) const {
  const auto [file, offset] = sources_.getDecomposedLoc(inclusion.hash);
  if (!sources_.getFileEntryRefForID(file)) return is_forced(inclusion);
  const llvm::ArrayRef<Trivia> item = files_[file].trivia(offset, offset + 1);
  return (!item.empty() && item.front().name == "include_next") ||
         llvm::sys::path::is_absolute(inclusion.spelled_name) ||
         (!inclusion.angled && (beside(file, inclusion.spelled_name) ||
                                beside(sources_.getMainFileID(), inclusion.spelled_name)));
}

bool Inlining::is_mapped(llvm::StringRef path) const {
  const std::string full = absolute(path);
  return prefix_mapped(full, unit_.context) != full;
}

std::optional<std::string> Inlining::beside(clang::FileID file, llvm::StringRef name) const {
  if (llvm::sys::path::is_absolute(name)) return std::nullopt;
  llvm::SmallString<256> path =
      llvm::sys::path::parent_path(sources_.getBufferName(sources_.getLocForStartOfFile(file)));
  llvm::sys::path::append(path, name);
  if (!llvm::sys::fs::is_regular_file(path)) return std::nullopt;
  return absolute(path);
}

std::string Inlining::directive(const SourceFile& file, const Trivia& item) const {
  const clang::SourceLocation hash = file.location(item.begin);
  const Inclusion* const inclusion = unit_.tokens.inclusion_at(hash);
  const Inclusion* const real = target_view_.inclusion_at(hash);
  const bool really_entered = real != nullptr && real->entered.isValid();
  if (inclusion == nullptr) {
    const bool repeats_inlined =
        real != nullptr && !really_entered && llvm::any_of(inlined_, [&](clang::FileID each) {
          return sources_.getFileEntryRefForID(each)->getUniqueID() == real->file.getUniqueID();
        });
    return repeats_inlined ? "" : with_full_paths(file, item);
  }
  if (is_repeat_of_inlined(*inclusion)) return {};
  if (!needs_full_path(*inclusion)) return file.text(item).str();
  return is_mapped(inclusion->file.getName()) && !really_entered ? "" : full_include(*inclusion);
}

std::string Inlining::full_include(const Inclusion& inclusion) const {
  return "#include " + header_name(absolute(inclusion.file.getName()), inclusion.hash);
}

// For __has_include, and for an #include that Clang skipped.
std::string Inlining::with_full_paths(const SourceFile& file, const Trivia& item) const {
  const clang::SourceLocation hash = file.location(item.begin);
  llvm::StringRef rest = file.text(item);
  std::string text;
  llvm::SmallVector<llvm::StringRef, 2> match;
  while (quoted_header_.match(rest, &match)) {
    text.append(rest.begin(), match[1].begin());
    const std::optional<std::string> path = beside(file.id(), match[1].drop_front().drop_back());
    if (path && (!is_mapped(*path) || target_view_.inclusion_at(hash) != nullptr)) {
      text += header_name(*path, hash);
    } else if (path && item.is_conditional()) {
      text += "<stddef.h>";  // any header that exists gives the same answer
    } else {
      text += match[1];
    }
    rest = rest.drop_front(match[1].end() - rest.begin());
  }
  return text + rest.str();
}

std::string Inlining::header_name(const std::string& path, clang::SourceLocation where) const {
  if (path.find_first_of("\"\n") == std::string::npos) return '"' + path + '"';
  if (path.find_first_of(">\n") != std::string::npos) {
    unit_.reporter.report(where, diag::err_header_path_not_writable, path);
  }
  return '<' + path + '>';
}

}  // namespace fermata
