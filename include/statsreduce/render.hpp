#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "statsreduce/description.hpp"
#include "statsreduce/energy.hpp"
#include "statsreduce/query.hpp"
#include "statsreduce/structure.hpp"
#include "statsreduce/validation.hpp"

// Results as the commands print them. The user's text stays text in each form.

namespace statsreduce {

enum class Format { table, json, csv, jsonl, parquet };  // the last two are only for one answer

struct STATSREDUCE_API Style {
  Format format = Format::table;
  std::size_t width = 0;  ///< Of the terminal; 0 if there is none.
  bool terminal = false;
  bool colour = false;
  bool verbatim = false;  ///< CSV without the guard against formulas, and without a byte order mark.

  [[nodiscard]] std::string bold(const std::string& text) const { return colour ? "\x1B[1m" + text + "\x1B[0m" : text; }
  [[nodiscard]] std::string dim(const std::string& text) const { return colour ? "\x1B[2m" + text + "\x1B[0m" : text; }

  /// Prose, broken at the terminal's width, with a line end.
  [[nodiscard]] std::string paragraph(std::string_view text) const;
};

/// Without `all_rows`, a table shows the first rows and one for the rest.
STATSREDUCE_API std::string render_answer(const Answer& answer, const Style& style, bool all_rows = false);
/// The same a part at a time, which with `Query::page_rows` takes little memory.
STATSREDUCE_API void write_answer(const Answer& answer, const Style& style, bool all_rows,
                                  const std::function<void(std::string_view)>& write);
STATSREDUCE_API std::string render_outcomes(std::span<const Outcome> outcomes, const Style& style);
STATSREDUCE_API std::string render_ustat(const Ustat& ustat, const Style& style);
STATSREDUCE_API std::string render_verdict(const Verdict& verdict, const Style& style);
STATSREDUCE_API std::string render_comparison(const Comparison& comparison, const Style& style);
STATSREDUCE_API std::string render_energy_plan(const EnergyPlan& plan, const Style& style);

/// One or two sentences.
STATSREDUCE_API std::string render_overview(const Overview& overview);

/// `source` is what to write after `statsreduce query` in the suggestions. With `all`, nothing is left out for length.
STATSREDUCE_API std::string render_description(const Description& description, const std::string& source,
                                               const Style& style, bool all = false);

/// One HTML page that needs no network and runs no script. It shows each outcome's `command` as it is.
STATSREDUCE_API std::string render_report(const Description& description, const std::string& title,
                                          std::span<const Outcome> outcomes);

/// For answers that come one window at a time. What it gives adds up to one table, CSV file or JSON object.
class STATSREDUCE_API RowPrinter {
 public:
  explicit RowPrinter(const Style& style) : style_(style) {}

  std::string rows(const Answer& answer);
  std::string finish(const Answer& last);
  [[nodiscard]] bool has_begun() const { return begun_; }

 private:
  Style style_;
  bool begun_ = false;
};

}  // namespace statsreduce
