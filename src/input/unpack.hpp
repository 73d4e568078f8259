#pragma once

#include <functional>
#include <optional>
#include <string>

#include "input/listing.hpp"
#include "input/mapped_file.hpp"

namespace statsreduce {

/// Reads a file that a document refers to, by its path from the document's folder. Gives nothing for a path that
/// leaves that folder.
using Neighbours = std::function<std::optional<std::string>(const std::string& relative_path)>;

/// The neighbours of a file on disk.
Neighbours neighbours_of(const std::string& path);

/// One file's worth of bytes, out of its compression and its archives.
struct Member {
  std::string inner_path;  ///< Within the input, with a leading slash; empty unless the input is an archive.
  Lookahead& bytes;
  Neighbours neighbours;
  std::string folder;                  ///< Members with the same folder have the same neighbours.
  bool named = false;                  ///< The user named this very file.
  std::unique_ptr<MappedFile> mapped;  ///< The same bytes, if they are a large plain file's.
};

/// Calls `visit` for each member of the input, or for the input itself. `helpers` are threads for decompression.
void for_each_member(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit);

/// Whether bytes that start so are compressed or an archive. Needs the first 512.
bool is_packed(std::string_view start);

/// Whether `<` comes first, after any white space and byte order marks.
bool starts_with_markup(std::string_view start);

/// Whether a file that came with a folder or an archive is XML. `.xml` always is, so that a broken one is an error.
bool is_xml(std::string_view path, Lookahead& bytes);

}  // namespace statsreduce
