#include "api/parts_folder.hpp"

#include <re2/re2.h>

#include <random>

#include "base/fail.hpp"
#include "cluster/gather.hpp"

namespace statsreduce {

namespace {

namespace fs = std::filesystem;

std::string_view ending_of(RowFormat format) {
  switch (format) {
    case RowFormat::csv: return "csv";
    case RowFormat::jsonl: return "jsonl";
    case RowFormat::parquet: return "parquet";
    case RowFormat::xml: break;
  }
  return "xml";
}

}  // namespace

PartsFolder::PartsFolder(const std::string& path, Transport& transport) : transport_(transport), path_(path) {
  std::string hidden;
  agree(transport, [&] {
    if (transport.rank() != 0) return;
    std::error_code error;
    target_ = fs::weakly_canonical(fs::absolute(path) / "", error);
    if (!target_.has_filename()) target_ = target_.parent_path();
    check_replaceable();
    hidden = target_.parent_path() / fmt::format(".statsreduce-{:08x}.tmp", std::random_device()());
    if (!error) fs::create_directory(hidden, error);
    if (error) fail(Fault::input, "{}: cannot write: {}", path, error.message());
  });
  hidden_ = gather(transport, hidden).front();
  std::error_code unseen;
  const std::vector<int> sees = gather(transport, fs::is_directory(hidden_, unseen) ? 1 : 0);
  const auto blind = std::ranges::find(sees, 0);
  if (blind == sees.end()) return;
  if (transport.rank() == 0) fs::remove(hidden_, unseen);
  throw AgreedError(Fault::usage,
                    fmt::format("rank {} does not see the folder that is to hold {}; choose one that all hosts share",
                                blind - sees.begin(), path));
}

PartsFolder::~PartsFolder() {
  if (std::error_code ignored; transport_.rank() == 0) fs::remove_all(hidden_, ignored);
}

void PartsFolder::check_replaceable() const {
  std::error_code error;
  if (!fs::exists(target_, error)) return;
  const auto is_part = [](const fs::directory_entry& entry) {
    return RE2::FullMatch(entry.path().filename().native(), R"(part-\d+\.(csv|jsonl|parquet|xml))");
  };
  if (!fs::is_directory(target_, error) || !std::ranges::all_of(fs::directory_iterator(target_, error), is_part) ||
      error)
    fail(Fault::usage, "under a launcher, -o names a folder of parts, and {} is something else; choose another name",
         path_);
}

std::string PartsFolder::path_of_part(std::size_t number, std::size_t parts, RowFormat format) const {
  const std::size_t digits = std::max<std::size_t>(5, std::to_string(parts).size());
  return hidden_ / fmt::format("part-{:0{}}.{}", number, digits, ending_of(format));
}

void PartsFolder::commit() {
  agree(transport_, [&] {
    if (transport_.rank() != 0) return;
    check_replaceable();
    const fs::path replaced = hidden_.native() + ".old";
    std::error_code error;
    const bool replaces = fs::exists(target_, error);
    if (replaces) fs::rename(target_, replaced, error);
    if (!error) fs::rename(hidden_, target_, error);
    std::error_code ignored;
    if (error && replaces) fs::rename(replaced, target_, ignored);
    if (error) fail(Fault::input, "{}: cannot write: {}", path_, error.message());
    fs::remove_all(replaced, ignored);
  });
}

}  // namespace statsreduce
