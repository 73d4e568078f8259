#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "input/byte_source.hpp"

namespace statsreduce {

/// `<?xm`, which all code pages of EBCDIC write alike.
constexpr std::string_view kEbcdicDeclaration = "\x4C\x6F\xA7\x94";

/// The encoding that an XML declaration at the start of `text` names, in lower case; `utf-8` if it names none.
std::string declared_encoding(std::string_view text);

/// A document's encoding, as appendix F of the XML standard finds it: by its first bytes, then by its declaration.
std::string encoding_of(Lookahead& bytes);

/// Whether bytes in that encoding are UTF-8 as they are.
inline bool is_utf8(std::string_view encoding) { return encoding == "utf-8" || encoding == "us-ascii"; }

/// Converts through iconv. An invalid byte is a `ReadError`, thrown once all that precedes it has been read.
std::unique_ptr<ByteSource> to_utf8(ByteSource& bytes, const std::string& encoding);

}  // namespace statsreduce
