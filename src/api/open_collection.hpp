#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "api/pass_messages.hpp"
#include "cluster/job.hpp"
#include "query/plan/plan.hpp"
#include "sketch/model/sketch.hpp"
#include "statsreduce/collection.hpp"

namespace statsreduce {

/// What is behind a `Collection`: all ranks know who reads what, and nothing has been read but stored sketches.
/// Members that run a pass are collective, and give their result on rank 0.
class OpenCollection {
 public:
  OpenCollection(std::vector<Source> sources, CollectionOptions given);
  OpenCollection(const OpenCollection&) = delete;
  OpenCollection& operator=(const OpenCollection&) = delete;

  const CollectionOptions options;
  SketchOptions sketch_options;  ///< The choices, applied to those of the stored sketches or to the defaults.
  Job job;
  Roster roster;

  [[nodiscard]] Transport& transport() { return options.transport != nullptr ? *options.transport : alone_; }
  [[nodiscard]] bool has_stored_sketches() const { return !stored_paths_.empty(); }
  [[nodiscard]] bool has_xml() const { return has_xml_; }
  /// Whether a second pass is possible: there are no pipes or streams.
  [[nodiscard]] bool can_reread() const;
  /// Passes a message to the listener, on rank 0.
  void note(std::string_view text) { messages().note(text); }

  /// Sketches the XML with a sample of that size, and joins the stored sketches.
  std::optional<SketchData> sketch(std::uint64_t size);

  /// A pass that keeps no sample, and so needs the XML. `own` is `job`, or a changed copy.
  template <class Result>
  std::optional<Result> run(const PassOf<Result>& pass, const Job& own) {
    return run_with(messages(), pass, own);
  }
  /// For one that prepares another, which will say what was read.
  template <class Result>
  std::optional<Result> run_quietly(const PassOf<Result>& pass, const Job& own) {
    return run_with(messages().quiet(), pass, own);
  }

  /// For a pass that needs each shard's place in the composed tree: an outline of the sites that have children, on
  /// every rank.
  Outline outline_parents();

  /// The rule for units that are large enough for that plan too.
  [[nodiscard]] UnitRule widened(UnitRule rule, const QueryPlan& plan) const;

  void refuse_stored_sketches() const;

 private:
  PassMessages messages() { return {transport().rank() == 0 ? options.listener : nullptr, transport().size()}; }
  template <class Result>
  std::optional<Result> run_with(const PassMessages& told, const PassOf<Result>& pass, const Job& own) {
    refuse_stored_sketches();
    start_reading();
    return told.around([&] { return run_job(own, pass, roster, transport()); });
  }
  void add_listed_sources();
  void open_stored_sketches();
  void load_stored();
  void name_shards();
  void start_reading();
  void check_that_checkpoints_can_drop();

  Transport alone_;
  std::vector<Source> sources_;
  std::vector<std::string> stored_paths_;
  std::optional<SketchData> stored_;  ///< On rank 0, until a sketch takes it.
  bool has_xml_ = false;
  bool has_been_read_ = false;
};

}  // namespace statsreduce
