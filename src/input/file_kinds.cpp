#include "input/file_kinds.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.hpp"
#include "input/archive.hpp"
#include "input/decompress.hpp"
#include "input/encoding.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

/// In lower case, and before those of compression.
std::string extension_of(std::string_view path) {
  fs::path name(ascii_lower(path));
  while (is_named_as_compressed(name.native())) name = name.stem();
  return name.extension();
}

}  // namespace

std::string_view name_of(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_dtd_part(std::string_view path) { return is_among(extension_of(path), {".dtd", ".ent", ".mod"}); }

bool is_never_xml(std::string_view path) {
  return is_dtd_part(path) || is_among(extension_of(path), {".html", ".htm", ".md"});
}

bool is_named_as_archive(std::string_view path) { return is_among(extension_of(path), {".tar", ".tgz", ".zip"}); }

bool is_named_as_data(std::string_view path) { return extension_of(path) == ".xml" || is_named_as_archive(path); }

bool is_named_as_compressed(std::string_view path) {
  return is_among(fs::path(ascii_lower(path)).extension().native(), {".gz", ".bz2", ".xz", ".zst"});
}

std::string_view foreign_format(std::string_view start) {
  using namespace std::string_view_literals;
  constexpr std::array formats{std::pair("7z\xBC\xAF\x27\x1C"sv, "a 7z archive"),
                               std::pair("Rar!\x1A\x07"sv, "a rar archive"),
                               std::pair("PK\x07\x08"sv, "a part of a split zip"),
                               std::pair("\x04\x22\x4D\x18"sv, "an lz4 file"),
                               std::pair("\x5D\0\0"sv, "an lzma file"),
                               std::pair("LZIP\x01"sv, "an lzip file"),
                               std::pair("\x1F\x9D"sv, "a .Z file")};
  for (const auto& [magic, name] : formats) {
    if (start.starts_with(magic)) return name;
  }
  return {};
}

bool is_packed(std::string_view start) {
  return compression_of(start) != Compression::none || is_zip(start) || is_tar(start);
}

bool starts_with_markup(std::string_view start) {
  const std::size_t first = start.find_first_not_of(std::string_view(" \t\r\n\xEF\xBB\xBF\xFE\xFF\0", 10));
  return (first != std::string_view::npos && start[first] == '<') || start.starts_with(kEbcdicDeclaration);
}

bool is_xml(std::string_view path, Lookahead& bytes) {
  if (name_of(path).starts_with('.')) return false;
  if (path.ends_with(".xml") || extension_of(path) == ".xml") return true;
  return !is_never_xml(path) && starts_with_markup(bytes.peek(4096));
}

}  // namespace statsreduce
