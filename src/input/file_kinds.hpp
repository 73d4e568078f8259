#pragma once

#include <string_view>

#include "input/byte_source.hpp"

// What a file is, by its name and by its first bytes.

namespace statsreduce {

/// The last part of a path.
std::string_view name_of(std::string_view path);

// These look past the endings of compression.
bool is_dtd_part(std::string_view path);
bool is_never_xml(std::string_view path);
bool is_named_as_archive(std::string_view path);
/// As XML, or as an archive.
bool is_named_as_data(std::string_view path);

bool is_named_as_compressed(std::string_view path);

/// How a stored sketch starts.
constexpr std::string_view kSketchMagic = "\x89SRK\r\n\x1A\n";

constexpr std::size_t kLongestMagic = 8;
/// Such as "a 7z archive", if it is packed in a format that we know and do not read. Else empty.
std::string_view foreign_format(std::string_view start);

/// Whether bytes that start so are compressed or an archive. Needs the first 512.
bool is_packed(std::string_view start);

/// Whether `<` comes first, after any white space and byte order marks.
bool starts_with_markup(std::string_view start);

/// Whether a file that came with a folder or an archive is XML. `.xml` always is, so that a broken one is an error.
bool is_xml(std::string_view path, Lookahead& bytes);

}  // namespace statsreduce
