#pragma once

#include <memory>
#include <string>

#include "base/fail.hpp"
#include "base/lazy.hpp"
#include "input/byte_source.hpp"
#include "sketch/format/sections.hpp"
#include "sketch/format/soundness.hpp"

namespace statsreduce {

/// The version of each kind of section that we write. To change what one holds, raise its version, and read the older
/// one too.
inline const std::map<std::string, std::uint32_t, std::less<>> kSectionVersions{
    {"options", 1}, {"outline", 1}, {"strata", 1},  {"features", 1}, {"contexts", 1}, {"dictionary", 1},
    {"units", 1},   {"column", 1},  {"entries", 1}, {"nodes", 1},    {"distinct", 1}};

/// `features` of `features/0`.
inline std::string_view kind_of_section(std::string_view name) { return name.substr(0, name.find('/')); }

/// Its entry, for writing.
inline SectionEntry section(const std::string& name) {
  return {name, kSectionVersions.find(kind_of_section(name))->second};
}

template <class Work>
auto naming_damage(const std::string& file_name, const Work& work) {
  try {
    return work();
  } catch (const ReadError& error) {
    fail(Fault::input, "{}: the sketch is damaged: {}", file_name, error.what());
  } catch (const MalformedArchive& error) {
    fail(Fault::input, "{}: the sketch is damaged: {}", file_name, error.what());
  }
}

/// An open file, which the parts that are not yet read keep alive.
struct StoredSections {
  std::string name;
  SectionReader sections;
  Soundness soundness;
};

/// What `read(file)` gives, when it is first used.
template <class Read>
auto read_later(const std::shared_ptr<const StoredSections>& file, Read read) {
  using Part = decltype(read(*file));
  return Lazy<Part>::from([file, read] { return naming_damage(file->name, [&] { return read(*file); }); });
}

}  // namespace statsreduce
