#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "input/archive.hpp"

namespace statsreduce {

/// What one archive has held so far. Unpacked, a later member would replace an earlier one of its name, and a link
/// would be a file. We read each member once, in passing, so where that would differ we can only say so.
class ArchiveContents {
 public:
  /// `has_data` if it is XML, or an archive with XML. Refuses a second member of that name.
  void add_file(const std::string& path, bool has_data);
  /// `path` ends with a slash.
  void add_folder(const std::string& path);
  void add_link(const Archive::Entry& link);

  /// Such as `.git/a.xml`, or macOS's `._a.xml`. The way to the folder that was packed does not count.
  [[nodiscard]] bool is_hidden(std::string_view path) const;

  /// The links whose targets were not read under their own names. Refuses one that surely leads to XML.
  [[nodiscard]] std::vector<std::string> links_that_may_add_xml() const;

 private:
  [[nodiscard]] bool has_files_in(const std::string& folder) const;

  std::map<std::string, bool> files_;
  std::set<std::string, std::less<>> folders_;
  std::set<std::string, std::less<>> packed_folders_;  ///< Those that were named to the packer.
  std::vector<Archive::Entry> links_;
  std::set<std::string> symbolic_;
};

}  // namespace statsreduce
