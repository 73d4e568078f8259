#include "structure/tuples.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>
#include <unordered_map>

#include "statistics/rivals.hpp"
#include "statistics/tail_bounds.hpp"

namespace statsreduce {
namespace {

/// Work, in nodes visited, after which the search for larger coefficients stops.
constexpr std::uint64_t kSearchBudget = 8'000'000;
/// What each node adds to that, when the sample is the whole input and may be far larger than usual.
constexpr std::uint64_t kBudgetPerNode = 200;

using Labels = std::array<std::uint32_t, 3>;

/// How three nodes in document order can lie, as `Coefficient::relations` writes it. Two nodes lie as `hhh` or `vhh`.
using Lie = std::size_t;
constexpr std::array<std::string_view, 5> kLieNames{"hhh", "vhh", "hhv", "vvh", "vvv"};
constexpr Lie lie_named(std::string_view name) {
  return static_cast<Lie>(std::ranges::find(kLieNames, name) - kLieNames.begin());
}
constexpr Lie hhh = lie_named("hhh");
constexpr Lie vhh = lie_named("vhh");
constexpr Lie hhv = lie_named("hhv");
constexpr Lie vvh = lie_named("vvh");
constexpr Lie vvv = lie_named("vvv");

/// The tuples with one second node: any of the first `firsts` of a label by end, or one `ancestor`, before it, and
/// any of a range of a label after it.
struct Block {
  Lie lie;
  std::size_t firsts, ancestor, second, third_begin, third_end;

  [[nodiscard]] double before() const { return lie == hhh || lie == hhv ? static_cast<double>(firsts) : 1; }
  [[nodiscard]] double after() const { return static_cast<double>(third_end - third_begin); }
};

class TupleCounter {
 public:
  explicit TupleCounter(const LabelledSample& sample) : nodes_(sample.occurrences), by_label_(sample.labels.size()) {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      while (!open.empty() && nodes_[open.back()].end <= nodes_[i].begin) open.pop_back();
      parent_.push_back(open.empty() ? kNone : open.back());
      open.push_back(i);
      by_label_[nodes_[i].label].push_back(i);
    }
    by_end_ = by_label_;
    for (auto& list : by_end_) std::ranges::sort(list, {}, [&](std::size_t i) { return nodes_[i].end; });
  }

  [[nodiscard]] double frequency(std::uint32_t label) const { return static_cast<double>(by_label_[label].size()); }

  /// Tuples of distinct nodes with these labels, by how they lie.
  std::array<double, 5> count(const Labels& labels, unsigned p) {
    std::array<double, 5> counts{p == 1 ? frequency(labels[0]) : 0};
    if (p > 1)
      for_each_block(labels, p, [&](const Block& block) { counts[block.lie] += block.before() * block.after(); });
    return counts;
  }

  /// The fraction of those tuples that each node is in: how much the estimate hangs on it.
  Total::Side influence(const Labels& labels, unsigned p, Lie lie, double tuples) {
    std::unordered_map<std::size_t, double> in_tuples;
    std::vector<double> firsts(by_end_[labels[0]].size() + 1);
    std::vector<double> thirds(p == 3 ? by_label_[labels[2]].size() + 1 : 2);
    if (p == 1) firsts.back() = 1;
    if (p > 1) {
      for_each_block(labels, p, [&](const Block& block) {
        if (block.lie != lie) return;
        if (lie == hhh || lie == hhv) {
          firsts[block.firsts] += block.after();
        } else {
          in_tuples[block.ancestor] += block.after();
        }
        in_tuples[block.second] += block.before() * block.after();
        thirds[block.third_begin] += block.before();
        thirds[block.third_end] -= block.before();
      });
    }
    for (std::size_t i = firsts.size() - 1; i-- > 0;) {
      in_tuples[by_end_[labels[0]][i]] += firsts[i + 1];
      firsts[i] += firsts[i + 1];
    }
    std::partial_sum(thirds.begin(), thirds.end(), thirds.begin());
    for (std::size_t i = 0; p == 3 && i + 1 < thirds.size(); ++i) in_tuples[by_label_[labels[2]][i]] += thirds[i];
    Total::Side side;
    for (const auto& [node, count] : in_tuples) {
      const double part = count / tuples;
      side = {side.sum + part, side.squares + part * part, std::max(side.largest, part)};
    }
    return side;
  }

  std::uint64_t work = 0;

 private:
  static constexpr std::size_t kNone = SIZE_MAX;

  template <class Visit>
  void for_each_block(const Labels& labels, unsigned p, Visit visit) {
    const std::vector<std::size_t>& firsts = by_end_[labels[0]];
    const std::vector<std::size_t>& thirds = by_label_[labels[p - 1]];
    const auto third_from = [&](std::uint64_t offset) {
      return static_cast<std::size_t>(
          std::ranges::lower_bound(thirds, offset, {}, [&](std::size_t i) { return nodes_[i].begin; }) -
          thirds.begin());
    };
    std::size_t ended = 0;
    std::size_t inside = 0;
    work += 16 + (firsts.size() + thirds.size()) / 8;
    for (const std::size_t second : by_label_[labels[1]]) {
      const Occurrence& node = nodes_[second];
      while (ended < firsts.size() && nodes_[firsts[ended]].end <= node.begin) ++ended;
      while (inside < thirds.size() && thirds[inside] <= second) ++inside;
      const bool holds_some = inside < thirds.size() && nodes_[thirds[inside]].begin < node.end;
      const std::size_t after = holds_some ? third_from(node.end) : inside;
      visit({hhh, ended, 0, second, p == 3 ? after : 0, p == 3 ? thirds.size() : 1});
      if (p == 3) visit({hhv, ended, 0, second, inside, after});
      ++work;
      for (std::size_t above = parent_[second]; above != kNone; above = parent_[above]) {
        ++work;
        if (nodes_[above].label != labels[0]) continue;
        const std::size_t outside = third_from(nodes_[above].end);
        visit({vhh, 0, above, second, p == 3 ? outside : 0, p == 3 ? thirds.size() : 1});
        if (p == 3) {
          visit({vvh, 0, above, second, after, outside});
          visit({vvv, 0, above, second, inside, after});
        }
      }
    }
  }

  const std::vector<Occurrence>& nodes_;
  std::vector<std::size_t> parent_;  ///< The nearest sampled ancestor.
  std::vector<std::vector<std::size_t>> by_label_, by_end_;
};

double choose(double n, unsigned k) { return k == 0 ? 1 : choose(n - 1, k - 1) * n / k; }

/// What one tuple of the sample with j distinct members adds to a density. For words, C(m, j)/C(N, j)/M.
std::array<double, 4> tuple_weights(const LabelledSample& sample, unsigned p) {
  const auto sampled = static_cast<double>(sample.sampled);
  const auto all = static_cast<double>(sample.population);
  std::array<double, 4> weights{};
  for (unsigned j = sample.words ? 1 : p; j <= p && j <= sample.sampled; ++j) {
    weights[j] = choose(all, j) / choose(sampled, j) / choose(sample.words ? all + p - 1 : all, p);
  }
  return weights;
}

struct Found {
  double density;
  Labels labels;
  Lie lie;
  double tuples;

  bool operator<(const Found& other) const {
    return std::tie(other.density, labels, lie) < std::tie(density, other.labels, other.lie);
  }
};

/// Tuples of labels, by the product of their frequencies, which bounds how many tuples of nodes they have.
class LabelTuples {
 public:
  LabelTuples(const TupleCounter& counter, const LabelledSample& sample, unsigned p)
      : counter_(counter), p_(p), ranked_(sample.labels.size()) {
    std::iota(ranked_.begin(), ranked_.end(), 0);
    std::ranges::sort(ranked_, {}, [&](std::uint32_t label) {
      return std::pair<double, const std::string&>(-counter.frequency(label), sample.labels[label]);
    });
    if (!ranked_.empty()) push({});
  }

  [[nodiscard]] double bound() const { return queue_.empty() ? 0 : queue_.top().first; }

  Labels pop() {
    const Labels ranks = queue_.top().second;
    queue_.pop();
    // Each tuple of ranks has one predecessor: itself with its last non-zero rank lowered.
    for (unsigned i = p_; i-- > 0;) {
      Labels next = ranks;
      if (++next[i] < ranked_.size()) push(next);
      if (ranks[i] > 0) break;
    }
    return {ranked_[ranks[0]], ranked_[ranks[1]], ranked_[ranks[2]]};
  }

 private:
  void push(const Labels& ranks) {
    double product = 1;
    for (unsigned i = 0; i < p_; ++i) product *= counter_.frequency(ranked_[ranks[i]]);
    queue_.emplace(product, ranks);
  }

  const TupleCounter& counter_;
  unsigned p_;
  std::vector<std::uint32_t> ranked_;
  std::priority_queue<std::pair<double, Labels>> queue_;
};

/// What the tuples of a word that repeat a position add.
double with_repeats(TupleCounter& counter, const Labels& labels, unsigned p, const std::array<double, 4>& weights) {
  const double doubled = (p > 1 && labels[0] == labels[1] ? 1 : 0) + (p > 2 && labels[1] == labels[2] ? 1 : 0);
  const double all_one = p > 1 && doubled == p - 1 ? counter.frequency(labels[0]) * weights[1] : 0;
  return all_one + (p == 3 && doubled > 0 ? doubled * counter.count({labels[0], labels[2]}, 2)[hhh] * weights[2] : 0);
}

void add_errors(Ustat& result) {
  if (result.exact) return;
  // Hoeffding: a mean over all p-subsets is at least as sharp as one over N/p disjoint tuples.
  const double trials = std::floor(static_cast<double>(result.sampled) / result.order);
  const double lies = result.words || result.order == 1 ? 1 : 3 * result.order - 4;
  const double coefficients = std::pow(static_cast<double>(result.labels + 1), result.order) * lies;
  result.l1_error = l1_bound(coefficients, trials, result.confidence, false);
  result.coefficient_error = share_bound(coefficients, trials, result.confidence);
}

/// `found` is ranked, and `result` has its rows. `least` is the density of one tuple in the sample.
void bound_densities(std::span<const Found> found, std::span<const Total::Side> influences, double least,
                     double mass_left_out, Ustat& result) {
  const auto bounds_of = [&](std::size_t i, const GammaIntervals& intervals) {
    Total::Side side = influences[i];
    side.sum = 1;
    Range bounds = intervals.bounds({0, side.scaled(found[i].density), {}});
    if (side.squares > 1) bounds = {0, bounds.high * side.squares};
    if (found[i].tuples == 0) bounds.high = std::max(bounds.high, intervals.bounds({0, {.largest = least}, {}}).high);
    return bounds;
  };
  const GammaIntervals intervals(result.confidence);
  std::vector<Range> plain;
  for (std::size_t i = 0; i < found.size(); ++i) plain.push_back(bounds_of(i, intervals));
  if (plain.empty()) return;
  // The mass that is not listed could be in as many rivals as it has tuples.
  const std::vector<double> corrections = rank_corrections(plain, {mass_left_out / least, plain.back().high});
  for (std::size_t i = 0; i < found.size(); ++i)
    result.rows[i].density =
        interval_within(found[i].density, bounds_of(i, intervals.stricter(corrections[i], 1)), {0, 1});
}

}  // namespace

Ustat estimate_ustat(const LabelledSample& sample, unsigned p, std::size_t most_rows, double confidence) {
  Ustat result{.order = p,
               .words = sample.words,
               .exact = sample.sampled == sample.population,
               .sampled = sample.sampled,
               .population = sample.population,
               .labels = sample.labels.size(),
               .confidence = confidence};
  TupleCounter counter(sample);
  const std::array<double, 4> weights = tuple_weights(sample, p);
  const double heaviest = *std::ranges::max_element(weights);
  LabelTuples tuples(counter, sample, p);
  std::priority_queue<Found> best;  // the least on top
  const auto is_full = [&] { return best.size() >= most_rows; };
  const auto is_settled = [&] {
    return tuples.bound() == 0 || (is_full() && (best.empty() || best.top().density >= tuples.bound() * heaviest));
  };
  const std::uint64_t budget = kSearchBudget + (result.exact ? kBudgetPerNode * sample.sampled : 0);
  while (!is_settled() && counter.work <= (is_full() ? budget : 4 * budget)) {
    const Labels labels = tuples.pop();
    const std::array<double, 5> counts = counter.count(labels, p);
    for (const Lie lie : {hhh, vhh, hhv, vvh, vvv}) {
      const double density =
          counts[lie] * weights[p] + (sample.words && lie == hhh ? with_repeats(counter, labels, p, weights) : 0);
      if (density > 0) best.push({density, labels, lie, counts[lie]});
      if (best.size() > most_rows) {
        result.largest_left_out = std::max(result.largest_left_out, best.top().density);
        best.pop();
      }
    }
  }
  result.cut_short = !is_settled();
  result.largest_left_out = std::max(result.largest_left_out, tuples.bound() * heaviest);

  std::vector<Found> found;
  for (; !best.empty(); best.pop()) found.push_back(best.top());
  std::ranges::reverse(found);
  double mass = 0;
  std::vector<Total::Side> influences;
  for (const auto& [density, labels, lie, count] : found) {
    Coefficient& row = result.rows.emplace_back(Coefficient{
        {}, std::string(kLieNames[lie].substr(0, sample.words ? 0 : p * (p - 1) / 2)), Interval::exactly(density)});
    for (unsigned i = 0; i < p; ++i) row.labels.push_back(sample.labels[labels[i]]);
    mass += density;
    // To first order the estimate is a sum over nodes, and these are their shares of it.
    if (!result.exact)
      influences.push_back(count > 0 ? counter.influence(labels, p, lie, count) : Total::Side{1, 1, 1});
  }
  if (!result.exact) bound_densities(found, influences, weights[p], std::max(0.0, 1 - mass), result);
  result.mass_left_out = mass < 1 - 1e-9 && heaviest > 0 ? 1 - mass : 0;
  add_errors(result);
  return result;
}

}  // namespace statsreduce
