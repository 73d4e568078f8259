#include "input/listing.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/fail.hpp"
#include "base/text.hpp"
#include "input/source.hpp"

namespace statsreduce {
namespace {

namespace fs = std::filesystem;

class Lister {
 public:
  std::vector<Input> inputs;

  /// Returns whether the name exists.
  bool add_named(const std::string& name) {
    struct stat status {};
    if (stat(name.c_str(), &status) != 0) {
      if (errno != ENOENT && errno != ENOTDIR) fail(Fault::input, "{}: cannot open: {}", name, last_system_error());
      return false;
    }
    if (S_ISDIR(status.st_mode)) {
      add_folder(name, fs::canonical(name));
    } else if (S_ISREG(status.st_mode)) {
      add_file(name, fs::canonical(name), status, false);
    } else {
      inputs.push_back({name, name});
    }
    return true;
  }

 private:
  void add_file(const std::string& path, const std::string& canonical, const struct stat& status, bool in_folder) {
    const auto changed = static_cast<std::uint64_t>(status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
    inputs.push_back({path, canonical, static_cast<std::uint64_t>(status.st_size), true, in_folder, changed});
  }

  void add_folder(const fs::path& folder, const fs::path& canonical) {
    if (!folders_.insert(canonical).second) return;  // a link back to a folder that we have seen
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      const fs::path name = entry.path().filename();
      const auto real_path = [&] { return entry.is_symlink() ? fs::canonical(entry) : canonical / name; };
      if (entry.is_directory()) {
        if (!name.native().starts_with('.')) add_folder(entry, real_path());
      } else if (struct stat status{}; entry.is_regular_file() && stat(entry.path().c_str(), &status) == 0) {
        add_file(entry.path(), real_path(), status, true);
      } else if ((entry.is_regular_file() || !entry.exists()) && !name.native().starts_with('.')) {
        fail(Fault::input, "{}: cannot open it, or what it links to", entry.path().native());
      }
    }
  }

  std::set<fs::path> folders_;
};

std::vector<std::string> matches_of(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> names;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): unsafe only with tilde expansion, which is off
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) names.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return names;
}

}  // namespace

std::vector<Input> list_inputs(const std::string& name) {
  if (name == "-") return {Input{name, name}};
  Lister lister;
  try {
    if (!lister.add_named(name)) {
      for (const std::string& match : matches_of(name)) lister.add_named(match);
    }
  } catch (const fs::filesystem_error& error) {
    fail(Fault::input, "{}: cannot list: {}", error.path1().native(), error.code().message());
  }
  std::ranges::sort(lister.inputs, {}, &Input::path);
  return std::move(lister.inputs);
}

std::vector<std::string> read_name_list(const std::string& path) {
  const std::string text = read_file(path);
  std::vector<std::string> names;
  for (std::string_view line : split(text, '\n')) {
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (!trim(line).empty()) names.emplace_back(trim(line));
  }
  return names;
}

}  // namespace statsreduce
