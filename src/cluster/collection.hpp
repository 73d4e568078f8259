#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/job.hpp"

namespace statsreduce {

/// What a user names as a command's input, and how to read it.
struct Collection {
  std::vector<std::string> sources;  ///< XML or stored sketches.
  std::vector<std::string> local;    ///< Patterns that each host expands on its own disk.
  std::string topology;
  ReadOptions read;

  /// Applies the options that the user gave. Those not given follow the stored sketches, or else the defaults.
  std::function<void(SketchOptions&)> choose_options = [](SketchOptions&) {};
};

/// A collection on its way to rank 0: all ranks know who reads what, and nothing has been read but stored sketches.
class Gathering {
 public:
  /// Collective.
  Gathering(const Collection& collection, Transport& transport);

  Job job;
  Roster roster;

  [[nodiscard]] bool has_xml() const { return has_xml_; }
  [[nodiscard]] const std::vector<std::string>& stored_paths() const { return stored_paths_; }
  /// Whether a second pass is possible: there are no pipes.
  [[nodiscard]] bool can_reread() const;
  /// The size on disk of the smallest input.
  [[nodiscard]] std::uint64_t smallest_input() const;

  /// Collective. Sketches the XML and joins the stored sketches. The result is on rank 0.
  JobResult sketch();

  /// Collective. A pass that keeps no sample, and so needs the XML.
  JobResult pass(MakeReader make_reader);

  /// Collective. For a pass that needs each shard's place in the composed tree: the leaves, on every rank.
  SketchData find_leaves(MakeReader make_leaf_finder);

 private:
  /// Passes over any stored sketches.
  JobResult pass_over_xml(MakeReader make_reader);
  void load_stored(const Collection& collection);

  Transport& transport_;
  bool has_xml_ = false;
  std::vector<std::string> stored_paths_;
  std::optional<SketchData> stored_;
};

/// Collective. Runs a pass, with whatever messages suit the caller, and gives rank 0 its result.
using RunPass = std::function<std::optional<Partial>(Gathering&, MakeReader)>;

/// A `RunPass` for one process, with no messages.
inline std::optional<Partial> run_silently(Gathering& source, MakeReader make_reader) {
  return source.pass(std::move(make_reader)).result;
}

}  // namespace statsreduce
