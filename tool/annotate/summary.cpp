#include "annotate/summary.h"

#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Support/raw_ostream.h>

#include <type_traits>

namespace fermata {
namespace {

template <class T>
constexpr bool is_vector = false;
template <class T>
constexpr bool is_vector<std::vector<T>> = true;

// Calls `visit` with all the members of a part of a Summary.
template <class Record, class Visitor>
void visit_members(Record& record, Visitor visit) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Type, Summary::Location>) {
    visit(record.text, record.is_in_system_header);
  } else if constexpr (std::is_same_v<Type, Summary::Insertion>) {
    visit(record.path, record.file_hash, record.offset, record.error);
  } else if constexpr (std::is_same_v<Type, Summary::Function>) {
    visit(record.key, record.name, record.location, record.is_suspend, record.insertion);
  } else if constexpr (std::is_same_v<Type, Summary::Symbol>) {
    visit(record.function, record.name, record.is_defined);
  } else if constexpr (std::is_same_v<Type, Summary::Dependency>) {
    visit(record.kind, record.dependent, record.cause, record.location);
  } else if constexpr (std::is_same_v<Type, Summary::Override>) {
    visit(record.overrider, record.overridden);
  } else if constexpr (std::is_same_v<Type, Summary::Blocker>) {
    visit(record.kind, record.function, record.location, record.message, record.caller_name,
          record.call_location);
  } else {
    visit(record.functions, record.symbols, record.dependencies, record.overrides, record.blockers);
  }
}

template <class T>
void write_value(llvm::raw_ostream& stream, const T& value) {
  if constexpr (std::is_scalar_v<T>) {
    llvm::encodeULEB128(static_cast<std::uint64_t>(value), stream);
  } else if constexpr (std::is_same_v<T, std::string>) {
    stream << value << '\0';
  } else if constexpr (is_vector<T>) {
    write_value(stream, value.size());
    for (const auto& element : value) write_value(stream, element);
  } else {
    visit_members(value, [&](const auto&... members) { (write_value(stream, members), ...); });
  }
}

template <class T>
void read_value(const llvm::DataExtractor& data, std::uint64_t& offset, T& value) {
  if constexpr (std::is_scalar_v<T>) {
    value = static_cast<T>(data.getULEB128(&offset));
  } else if constexpr (std::is_same_v<T, std::string>) {
    value = data.getCStrRef(&offset);
  } else if constexpr (is_vector<T>) {
    value.resize(data.getULEB128(&offset));
    for (auto& element : value) read_value(data, offset, element);
  } else {
    visit_members(value, [&](auto&... members) { (read_value(data, offset, members), ...); });
  }
}

}  // namespace

std::string serialize_summary(const Summary& summary) {
  std::string bytes;
  llvm::raw_string_ostream stream(bytes);
  write_value(stream, summary);
  return bytes;
}

Summary deserialize_summary(llvm::StringRef bytes) {
  Summary summary;
  std::uint64_t offset = 0;
  read_value(llvm::DataExtractor(bytes, /*IsLittleEndian=*/true, /*AddressSize=*/0), offset,
             summary);
  return summary;
}

}  // namespace fermata
