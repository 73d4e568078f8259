#include "input/neighbours.hpp"

#include <filesystem>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

bool is_inside(const fs::path& file, const fs::path& folder) {
  std::error_code error;
  const fs::path relative = file.lexically_relative(fs::canonical(folder, error));
  return !error && !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Neighbours neighbours_of(const std::string& path, unsigned levels_up) {
  return [path, levels_up](const std::string& wanted) -> Neighbour {
    const fs::path folder = fs::absolute(path).parent_path();
    fs::path named = folder;
    for (unsigned level = 0; level < levels_up; ++level) named = named.parent_path();
    std::error_code error;
    const fs::path file = fs::weakly_canonical(folder / wanted, error);  // a link must not lead outside either
    if (error || !(is_inside(file, folder) || is_inside(file, named))) return {};
    return {read_dtd_file(file), folder / wanted};
  };
}

std::optional<std::string> read_dtd_file(const std::string& path) {
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return std::nullopt;
  std::string bytes = read_file(path, 0, kLargestDtd + 1);
  if (bytes.size() > kLargestDtd) fail(Fault::input, "{}: a DTD can have at most {} MiB", path, kLargestDtd >> 20);
  return bytes;
}

std::uint64_t fingerprint(const std::optional<std::string>& bytes) { return bytes ? hash_text(*bytes) : 0; }

}  // namespace statsreduce
