#pragma once

#include <optional>

#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/overwriting.hpp"
#include "cluster/collection.hpp"

namespace statsreduce {

/// The options that commands share for naming and reading their input, and the reading itself, with its messages.
class Sources {
 public:
  enum Kind { xml_only, xml_or_sketches };

  explicit Sources(const Console& console) : console_(console) {}
  void declare(Options& options, Kind kind = xml_or_sketches);

  Collection collection;
  std::string save;
  bool radius_is_for_analysis = false;  ///< The command has its own `-k`.

  /// Sets a default that the user's options can override.
  void choose_first(std::function<void(SketchOptions&)> choice) {
    choices_.insert(choices_.begin(), std::move(choice));
  }

  /// Collective. Checks all that can be checked before reading. Returns false if `--dry-run` has done all there is to
  /// do.
  bool prepare(Transport& transport);
  Gathering& gathering() { return *gathering_; }

  /// Collective. Rank 0 gets the result.
  std::optional<SketchData> sketch();
  /// Runs passes with the progress and the notes that `sketch` shows.
  RunPass with_messages();
  /// The same for a command that will make no sketch. Objects to the options that need one.
  RunPass in_place_of_sketch();

  /// On rank 0, and if there is a path: opens it now, so that a scan is not wasted on a file that cannot be written.
  void open_output(const std::string& output, OutputKind kind, std::optional<OutputFile>& file) const;

  /// Stores the sketch, if `--save` asks for that.
  void store(const SketchData& sketch);

  /// The sources as a later command would name them.
  [[nodiscard]] std::string as_arguments() const;

 private:
  void declare_sampling(Options& options);
  void check_that_checkpoints_can_drop();
  std::optional<Partial> reporting(const std::function<JobResult()>& work);

  const Console& console_;
  Transport* transport_ = nullptr;
  std::string list_;
  std::string checkpoint_;
  double checkpoint_seconds_ = Job().checkpoint_seconds;
  bool dry_run_ = false;
  bool keep_going_ = false;
  std::vector<std::function<void(SketchOptions&)>> choices_;
  std::vector<std::string> drop_;
  std::optional<Gathering> gathering_;
  std::optional<OutputFile> saved_;
};

/// `32M`, `1.5G`, `500k`, `2MB` or plain bytes. Units are powers of 1024.
std::uint64_t parse_size(std::string_view option, const std::string& word);

}  // namespace statsreduce
