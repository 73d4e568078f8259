#pragma once

#include "api/open_collection.hpp"
#include "extract/row_pass.hpp"

namespace statsreduce {

/// The passes of one extraction from XML. Its members are collective.
class ExtractJob {
 public:
  /// Runs what must come before the rows: the passes that find the record, the columns and their types.
  /// `spool_folder` holds rows that wait for their turn.
  ExtractJob(OpenCollection& source, const Extraction& extraction, std::string spool_folder);

  /// `write` is called on rank 0, by one thread at a time.
  Extracted write_one_file(const ChunkFile::Write& write);
  Extracted write_parts(const std::string& folder);

 private:
  /// The rows of a pass. Every rank has the segments, and rank 0 the notes.
  struct Rows {
    std::vector<Segment> segments;  ///< In order.
    Notes notes;
    std::uint64_t count = 0;
    std::uint64_t bytes_read = 0;
  };

  void make_plan();
  /// Of the input, or of as much as a limit needs. With `facts`, it has those of the fields. Every rank gets it.
  Outline summarise(bool facts, std::uint64_t bytes);
  [[nodiscard]] std::uint64_t bytes_for_limit(const std::string& base);
  void find_lists(std::uint64_t bytes);
  [[nodiscard]] Job job_in_order() const;
  [[nodiscard]] Job job_for_first(std::uint64_t bytes) const;
  [[nodiscard]] bool can_stop_early() const;
  [[nodiscard]] bool is_one_reader() const;

  Rows read_rows(const ExtractPlan& plan, InOrder* in_order);
  Rows run_row_pass(const ExtractPlan& plan, RowTarget& target);
  void judge(const ExtractPlan& plan, const Outlined<RowFindings>& result, bool stopped_early, Notes& notes) const;
  Extracted conclude(Rows& rows);

  OpenCollection& source_;
  Transport& transport_;
  const Extraction asked_;
  Spool spool_;
  Outline parents_;
  std::optional<Outline> given_schema_;
  std::unique_ptr<ExtractPlan> plan_;
};

/// Collective. The outline of a stored sketch, which rank 0 reads.
Outline read_schema(const std::string& path, Transport& transport);

}  // namespace statsreduce
