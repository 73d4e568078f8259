// The accuracy study: coverage, width and bias of every aggregate, over many seeds. It fails if an interval lies,
// if a value is called exact and is not right, or if intervals are wider than they need to be.
//   accuracy [SEEDS [CORPUS]]
#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>
#include <nlohmann/json.hpp>

#include "query/answer/from_sketch.hpp"
#include "query/estimate/estimator.hpp"
#include "query/groups/grouper.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"
#include "tree/sampled_batches.hpp"

namespace {

using namespace statsreduce;
using namespace statsreduce::test;

constexpr std::array<std::string_view, 9> kColumns{"count", "sum", "avg",      "median", "q0.9",
                                                   "min",   "max", "distinct", "share"};
constexpr std::size_t kGroups = 10;  // the largest, whose intervals users read first

/// Count, sum, average, median and share. The others have a side that only the summary bounds.
constexpr std::array<std::size_t, 5> kJudgedByWidth{0, 1, 2, 3, 8};
constexpr double kMostExcessWidth = 2;

struct Score {
  double intervals = 0, covered = 0, falsely_exact = 0;
  std::vector<double> widths, errors;  ///< Relative to the truth.

  void add(const Interval& interval, const Interval& exact) {
    if (!exact.estimate) return;
    const double truth = *exact.estimate;
    const double low = interval.low.value_or(-HUGE_VAL);
    const double high = interval.high.value_or(HUGE_VAL);
    const double slack = 1e-9 * std::abs(truth);
    const bool holds = low <= truth + slack && truth - slack <= high;
    if (interval.is_exact()) {
      falsely_exact += holds && interval.estimate ? 0 : 1;
      return;
    }
    ++intervals;
    covered += holds ? 1 : 0;
    if (truth == 0) return;
    widths.push_back((high - low) / std::abs(truth));
    if (interval.estimate) errors.push_back(std::abs(*interval.estimate / truth - 1));
  }

  /// The median width, as a multiple of what the estimates' own errors call for.
  double excess_width() {
    std::ranges::sort(widths);
    std::ranges::sort(errors);
    return errors.empty() ? 0 : widths[widths.size() / 2] / (2 * errors[errors.size() * 95 / 100]);
  }

  std::string cell() {
    std::ranges::sort(widths);
    if (intervals == 0) return "exact";
    return fmt::format("{:.1f} ({:.2g})", 100 * covered / intervals, widths.empty() ? 0 : widths[widths.size() / 2]);
  }

  /// Groups of one run share a sample, so each run is one trial.
  [[nodiscard]] bool is_significantly_low(double runs) const {
    return intervals > 0 && cdf(boost::math::binomial(runs, 0.95), std::ceil(covered / intervals * runs)) < 0.001;
  }
};

/// Σv/π of a query without groups, before any clamping.
double raw_total(const SketchData& sketch, const QueryPlan& plan) {
  Projection projection;
  project(plan, projection);
  Grouper grouper(plan);
  const PathIndex index(sketch.summary);
  const SampledBlocks blocks(sketch, reach_of_records(plan, sketch, index).level);
  for (std::size_t block = 0; block < blocks.size(); ++block)
    blocks.for_each_batch(block, projection, [&](const Batch& batch) { grouper.add(batch); });
  return Estimator::total_of(grouper.groups.tallies[0].of(0), {}).estimate();
}

class Study {
 public:
  explicit Study(std::uint64_t seeds) : seeds_(seeds) {}

  void add_case(const std::string& name, const std::string& file, const std::string& base,
                const std::vector<std::string>& by, const std::string& measure, bool judge_widths) {
    const Query query{.base = base,
                      .by = by,
                      .aggregates = {{},
                                     {Aggregate::sum, measure},
                                     {Aggregate::avg, measure},
                                     {Aggregate::median, measure},
                                     {Aggregate::quantile, measure, 0.9},
                                     {Aggregate::min, measure},
                                     {Aggregate::max, measure},
                                     {Aggregate::distinct, measure}}};
    const QueryPlan sum_only({.base = base, .aggregates = {{Aggregate::sum, measure}}});
    SketchJob job =
        job_for({file}, {.size = std::max<std::uint64_t>(1024, std::filesystem::file_size(file) / 20), .nodes = 0});
    const Answer truth = ask_exactly(job, query);
    const double total = ask_exactly(job, sum_only.query).rows[0].values[0].estimate.value_or(0);
    std::array<Score, kColumns.size()> scores;
    double error = 0;
    double squares = 0;
    for (std::uint64_t& seed = job.sketch.seed = 0; seed < seeds_; ++seed) {
      const SketchData sketch = run_alone(job);
      score(ask(sketch, query), truth, scores);
      const double relative = raw_total(sketch, sum_only) / total - 1;
      error += relative;
      squares += relative * relative;
    }
    const auto runs = static_cast<double>(seeds_);
    const double standard_error = std::sqrt(squares) / runs;
    fmt::print("| {} ", name);
    for (Score& one : scores) {
      fmt::print("| {} ", one.cell());
      pooled_.intervals += one.intervals;
      pooled_.covered += one.covered;
      failed_ |= one.is_significantly_low(runs);
      falsely_exact_ += one.falsely_exact;
    }
    for (const std::size_t column : kJudgedByWidth) {
      if (judge_widths) widest_ = std::max(widest_, scores[column].excess_width());
    }
    fmt::print("| {:+.1f} ± {:.1f} |\n", 100 * error / runs, 100 * standard_error);
    failed_ |= std::abs(error / runs) > 4.5 * standard_error + 1e-9;
  }

  [[nodiscard]] bool passes() const {
    fmt::print("\nPooled coverage: {:.2f}% of {} intervals.\n", 100 * pooled_.covered / pooled_.intervals,
               pooled_.intervals);
    fmt::print("Called exact and wrong: {}.\n", falsely_exact_);
    fmt::print("On generated data, the median width is at most {:.2f} times the need.\n", widest_);
    return !failed_ && falsely_exact_ == 0 && widest_ <= kMostExcessWidth &&
           pooled_.covered >= 0.94 * pooled_.intervals;
  }

 private:
  /// A group that the sample missed is held to the bound for such groups.
  static void score(const Answer& answer, const Answer& truth, std::array<Score, kColumns.size()>& scores) {
    for (const Row& exact : std::span(truth.rows).first(std::min(kGroups, truth.rows.size()))) {
      const auto found = std::ranges::find(answer.rows, exact.key, &Row::key);
      const Row nothing{.values = std::vector(exact.values.size(), Value{Interval::exactly(0)})};
      const Row row = found != answer.rows.end() ? *found : answer.unseen.value_or(nothing);
      for (std::size_t i = 0; i < row.values.size(); ++i) scores[i].add(row.values[i], exact.values[i]);
      const std::optional<Interval>& share = row.values[1].share;
      if (share) scores.back().add(*share, exact.values[1].share.value_or(Interval{}));
    }
  }

  std::uint64_t seeds_;
  Score pooled_;
  double falsely_exact_ = 0;
  double widest_ = 0;
  bool failed_ = false;
};

void add_corpus(Study& study, const std::string& corpus, const TempFolder& folder) {
  for (const auto& question : nlohmann::json::parse(read_file(corpus + "/questions.json"))) {
    const std::string name = question["file"];
    std::string xml;
    for_each_member(list_inputs(fmt::format("{}/{}", corpus, name)).at(0), 0, nullptr,
                    [&](Member& member) { read_into(xml, member.bytes, SIZE_MAX); });
    if (xml.size() < 1 << 20) continue;  // a twentieth would be a handful of records
    study.add_case(fmt::format("{} `{}`", name.substr(0, name.find('.')), question["sum"].get<std::string>()),
                   folder.write("a.xml", xml), question["base"], question["by"], question["sum"], false);
  }
}

}  // namespace

int main(int count, char** arguments) try {
  Study study(count > 1 ? std::stoul(arguments[1]) : 200);
  const TempFolder folder;
  fmt::print("| Data | {} | bias of the sum, % |\n|{}\n", fmt::join(kColumns, " | "),
             repeat(" --- |", kColumns.size() + 2));
  for (const auto& [name, law] : {std::pair("lognormal", Law::lognormal),
                                  {"Pareto", Law::pareto},
                                  {"signed", Law::signed_values},
                                  {"spiky", Law::spiky}}) {
    Random random(1);
    study.add_case(name, folder.write("a.xml", skewed_rows(random, 60000, 10, law)), "//r[@even='true']", {"@g"}, "@v",
                   true);
  }
  if (count > 2) add_corpus(study, arguments[2], folder);
  return study.passes() ? 0 : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
