#pragma once

#include <optional>
#include <set>

#include "base/output_file.hpp"
#include "cli/console.hpp"
#include "cli/progress.hpp"
#include "statsreduce/collection.hpp"

namespace statsreduce {

/// The options with which commands name and read their input, the collection that those open, and its messages.
class Sources final : Listener {
 public:
  enum Kind {
    xml_only,
    xml_or_sketches,  ///< And it can make a sketch.
    xml_or_stored,    ///< And it makes none.
  };

  explicit Sources(const Console& console) : console_(console) {}
  void declare(Options& options, Kind kind = xml_or_sketches);

  std::vector<std::string> names;
  CollectionOptions chosen;
  std::string save;
  bool radius_is_for_analysis = false;  ///< The command has its own `-k`.
  bool shows_progress = true;

  /// Collective. Checks all that can be checked before reading. Returns false if `--dry-run` has done all there is to
  /// do.
  bool open(Transport& transport);
  Collection& collection() { return *collection_; }
  /// Whether this rank gets the results, and so prints them.
  [[nodiscard]] bool has_results() const { return chosen.transport->rank() == 0; }

  /// Collective. Rank 0 gets the sketch, and stores it if `--save` asks for that.
  std::optional<Sketch> sketch(std::span<const NamedQuery> queries = {});
  /// For a pass in place of a sketch. Objects to the options that need one.
  Collection& without_sketch();

  /// Collective. On rank 0, and if there is a path: opens it now, so that a scan is not wasted on a file that cannot be
  /// written.
  void open_output(const std::string& output, OutputKind kind, std::optional<OutputFile>& file) const;

  /// A note on the results, which even `--quiet` shows. The pass may have said it already.
  void warn_once(const std::string& text);

  /// The sources as a later command would name them.
  [[nodiscard]] std::string as_arguments() const;

 private:
  void declare_sampling(Options& options);

  void on_pass_begin() override;
  void on_pass_end() override { display_.reset(); }
  void note(std::string_view text) override;
  void warn(std::string_view text) override { Console::warn(text); }

  const Console& console_;
  std::set<std::string> said_;
  bool dry_run_ = false;
  std::optional<Collection> collection_;
  std::optional<OutputFile> saved_;
  std::optional<ProgressDisplay> display_;
};

}  // namespace statsreduce
