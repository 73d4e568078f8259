#include "input/listing.hpp"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

#include "base/cpus.hpp"
#include "base/fail.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "input/byte_source.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

std::uint64_t last_change(const struct stat& status) {
  return static_cast<std::uint64_t>(status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
}

class Lister {
 public:
  std::vector<Input> inputs;

  /// Returns whether the name exists. `depth` is how many of its parts a pattern matched.
  bool add_named(const std::string& name, std::uint32_t depth = 0) {
    struct stat status {};
    if (stat(name.c_str(), &status) != 0) {
      if (errno != ENOENT && errno != ENOTDIR) fail(Fault::input, "{}: cannot open: {}", name, last_system_error());
      if (lstat(name.c_str(), &status) == 0) fail(Fault::input, "{}: cannot open what it links to", name);
      return false;
    }
    if (S_ISDIR(status.st_mode)) {
      add_folder(name, fs::canonical(name), depth);
    } else if (S_ISREG(status.st_mode)) {
      const std::uint32_t folders = depth > 0 ? depth - 1 : 0;
      describe(inputs.emplace_back(Input{.path = name, .canonical = fs::canonical(name), .depth = folders}), status);
    } else {
      inputs.push_back({name, name});
    }
    return true;
  }

  /// Finds the sizes of the files in folders, side by side if they are many.
  void describe_all() {
    const std::size_t threads = std::min<std::size_t>(available_cpus(), inputs.size() / 4096 + 1);
    in_parallel(threads, [&](std::size_t thread) {
      for (std::size_t i = inputs.size() * thread / threads; i < inputs.size() * (thread + 1) / threads; ++i) {
        if (!inputs[i].in_folder) continue;
        struct stat status {};
        if (stat(inputs[i].path.c_str(), &status) != 0)
          fail(Fault::input, "{}: cannot open it, or what it links to", inputs[i].path);
        describe(inputs[i], status);
      }
    });
  }

 private:
  static void describe(Input& input, const struct stat& status) {
    input.bytes = static_cast<std::uint64_t>(status.st_size);
    input.regular = true;
    input.changed = last_change(status);
  }

  /// Lists names only, as strings: with a million files, paths that parse themselves cost more than the system calls.
  void add_folder(const std::string& folder, const std::string& canonical, std::uint32_t depth) {
    if (!folders_.insert(canonical).second) return;  // a link back to a folder that we have seen
    const std::unique_ptr<DIR, int (*)(DIR*)> entries(opendir(folder.c_str()), closedir);
    const auto inside = [](const std::string& above, std::string_view name) {
      std::string path;
      path.reserve(above.size() + 1 + name.size());
      path.append(above).append(above.ends_with('/') ? "" : "/").append(name);
      return path;
    };
    std::vector<std::pair<std::string, unsigned char>> names;
    while (entries) {
      errno = 0;  // only that tells a failure from the end
      const dirent* entry = readdir(entries.get());
      if (entry == nullptr) break;
      names.emplace_back(entry->d_name, entry->d_type);
    }
    if (errno != 0) fail(Fault::input, "{}: cannot list: {}", folder, last_system_error());
    std::ranges::sort(names);
    for (const auto& [name, listed_type] : names) {
      Input input{
          .path = inside(folder, name), .canonical = inside(canonical, name), .in_folder = true, .depth = depth};
      fs::file_type type = listed_type == DT_REG ? fs::file_type::regular : fs::file_type::directory;
      if (listed_type != DT_REG && listed_type != DT_DIR) {
        type = fs::status(input.path).type();
        if (type != fs::file_type::not_found) input.canonical = fs::canonical(input.path);
      }
      if (type == fs::file_type::directory && !name.starts_with('.'))
        add_folder(input.path, input.canonical, depth + 1);
      if (type == fs::file_type::regular || (type == fs::file_type::not_found && !name.starts_with('.')))
        inputs.push_back(std::move(input));
    }
  }

  std::set<std::string> folders_;
};

/// Adds what the `parts` of a pattern match below `start`, of which `depth` parts were matched by wildcards or came
/// after one. glob(3) would pass over a folder that it cannot read, and a link that leads nowhere.
void add_matches(const fs::path& start, std::span<const std::string_view> parts, std::uint32_t depth, Lister& lister) {
  if (parts.empty()) {
    lister.add_named(start, depth);
    return;
  }
  const fs::path folder = start.empty() ? "." : start;
  const fs::file_status status = fs::status(folder);
  if (!fs::exists(status) && fs::is_symlink(folder))
    fail(Fault::input, "{}: cannot open what it links to", start.native());
  if (!fs::is_directory(status)) return;
  const std::string part(parts.front());
  const bool has_wildcards = part.find_first_of("*?[\\") != std::string::npos;
  if (!has_wildcards || fs::exists(start / part))
    return add_matches(start / part, parts.subspan(1), depth > 0 ? depth + 1 : 0, lister);
  const bool any_folders = part == "**" && parts.size() > 1;
  if (any_folders) add_matches(start, parts.subspan(1), depth, lister);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0) continue;
    const bool goes_deeper = any_folders && !entry.is_symlink();  // links could form a loop
    add_matches(start / name, parts.subspan(goes_deeper ? 0 : 1), depth + 1, lister);
  }
}

}  // namespace

double Input::cost_per_byte() const {
  const std::string_view ending = std::string_view(path).substr(path.rfind('.') + 1);
  if (ending == "gz" || ending == "tgz" || ending == "zst" || ending == "zip") return 15;
  if (ending == "xz") return 100;
  return ending == "bz2" ? 300 : 1;
}

std::vector<Input> list_inputs(const std::string& name) {
  if (name == "-") return {Input{name, name}};
  Lister lister;
  try {
    if (!name.empty() && !lister.add_named(name)) {
      std::vector<std::string_view> parts = split(name, '/');
      if (name.ends_with('/')) parts.emplace_back("");  // only folders match
      add_matches(name.starts_with('/') ? "/" : "", parts, 0, lister);
    }
  } catch (const fs::filesystem_error& error) {
    fail(Fault::input, "{}: cannot list: {}", error.path1().native(), error.code().message());
  }
  // `**/*` matches a file, and its folder too.
  std::vector<Input>& inputs = lister.inputs;
  const auto order = [](const Input& input) { return std::tie(input.path, input.in_folder); };
  if (!std::ranges::is_sorted(inputs, {}, order)) std::ranges::sort(inputs, {}, order);
  inputs.erase(std::ranges::unique(inputs, {}, &Input::path).begin(), inputs.end());
  lister.describe_all();
  return std::move(lister.inputs);
}

void check_unchanged(const Input& input) {
  struct stat status {};
  if (!input.regular) return;
  const bool is_there = stat(input.path.c_str(), &status) == 0;
  if (is_there && static_cast<std::uint64_t>(status.st_size) == input.bytes && last_change(status) == input.changed)
    return;
  fail(Fault::input, "{}: the file {} while it was read. Run again when nothing writes to it", input.path,
       is_there ? "changed" : "was removed");
}

std::vector<std::string> read_name_list(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<std::string> names;
  if (text.find('\0') != std::string::npos) {  // from `find -print0`
    for (const std::string_view name : split(text, '\0')) names.emplace_back(name);
    return names;
  }
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (!trim(line).empty()) names.emplace_back(trim(line));
  }
  return names;
}

}  // namespace statsreduce
