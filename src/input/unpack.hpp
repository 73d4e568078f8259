#pragma once

#include <functional>
#include <memory>
#include <string>

#include "input/byte_source.hpp"
#include "input/listing.hpp"
#include "input/mapped_file.hpp"
#include "input/neighbours.hpp"

namespace statsreduce {

/// One file's worth of bytes, out of its compression and its archives.
struct Member {
  enum class Kind {
    xml,     ///< Or named by the user, whatever it is.
    other,   ///< It came with a folder or an archive.
    hidden,  ///< The same, and its name or a folder's starts with a dot. It is not unpacked.
  };

  std::string inner_path;  ///< Within the input, with a leading slash; empty unless the input is an archive.
  Lookahead& bytes;
  Neighbours neighbours;
  std::string folder;  ///< Members with the same folder have the same neighbours.
  Kind kind = Kind::xml;
  std::unique_ptr<MappedFile> mapped;  ///< The same bytes, if they are a large plain file's.
  std::string doubt;  ///< If it may hold XML although it is not read as XML: what it is, such as "a 7z archive".
};

/// Calls `visit` for each member of the input, or for the input itself. `helpers` are threads for decompression. An
/// archive gives what its folder would, or an `Error`.
void for_each_member(const Input& input, unsigned helpers, Meter* meter, const std::function<void(Member&)>& visit);

}  // namespace statsreduce
