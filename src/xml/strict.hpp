#pragma once

#include <memory>
#include <string>

#include "input/byte_source.hpp"

namespace statsreduce {

/// Passes bytes on unchanged, and through Expat as well. What Expat refuses is an `Error` that names `file`.
/// With `converted`, the bytes are UTF-8 whatever they declare.
std::unique_ptr<ByteSource> check_strictly(ByteSource& bytes, const std::string& file, bool converted);

/// Whether Expat can read that encoding itself.
bool expat_knows(std::string_view encoding);

}  // namespace statsreduce
