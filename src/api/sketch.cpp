#include "statsreduce/sketch.hpp"

#include "api/outcomes.hpp"
#include "api/overwriting.hpp"
#include "profile/description.hpp"
#include "profile/sample_xml.hpp"
#include "query/answer/from_sketch.hpp"
#include "sketch/format/file.hpp"
#include "statistics/interval.hpp"
#include "statsreduce/collection.hpp"
#include "structure/distance.hpp"
#include "structure/stats.hpp"
#include "validate/tester.hpp"

namespace statsreduce {

Sketch::Sketch(SketchData&& data) : data_(std::make_unique<SketchData>(std::move(data))) {}
Sketch::Sketch(Sketch&& other) noexcept = default;
Sketch& Sketch::operator=(Sketch&& other) noexcept = default;
Sketch::~Sketch() = default;

Sketch Sketch::build(const std::vector<std::string>& sources, const SketchOptions& options, const ReadOptions& read) {
  return Collection({sources.begin(), sources.end()}, {.read = read, .sketch = SketchChoices::all_of(options)})
      .sketch();
}

Sketch Sketch::load(const std::string& path) { return Sketch(read_sketch(path)); }

Sketch Sketch::from_bytes(std::string bytes) { return Sketch(sketch_from_bytes(std::move(bytes))); }

void Sketch::write(const Write& write, unsigned threads) const { write_sketch(*data_, write, threads); }

void Sketch::save(const std::string& path) const {
  refuse_overwriting(path, OutputKind::sketch, {});
  OutputFile file(path);
  write([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

std::string Sketch::to_bytes() const {
  std::string all;
  write([&](std::string_view bytes) { all += bytes; });
  return all;
}

void Sketch::merge(Sketch&& other) {
  const SketchOptions options = other.data_->options;
  data_->append(std::move(*other.data_));
  *other.data_ = SketchData(options);
}

Answer Sketch::query(const Query& query) const { return answer_query(QueryPlan(query), *data_); }

std::vector<Outcome> Sketch::query_each(std::span<const NamedQuery> queries) const {
  return outcomes_of(queries, [&](std::size_t i) { return query(queries[i].query); });
}

std::uint64_t Sketch::elements() const { return data_->summary.elements(); }

Overview Sketch::overview() const { return overview_of(*data_); }

Description Sketch::describe(const DescribeOptions& options) const { return describe_sketch(*data_, options); }

void Sketch::write_sample(const Write& write) const { write_sample_xml(*data_, write); }

Verdict Sketch::validate(const ValidateOptions& options) const {
  check_confidence(options.confidence);
  return test_validity(*data_, options.dtd, options.confidence);
}

Ustat Sketch::stats(const StatsOptions& options) const { return tree_stats_of(*data_, options); }

Comparison Sketch::compare(const Sketch& b, const CompareOptions& options) const {
  check_confidence(options.confidence);
  const unsigned radius = options.radius.value_or(std::min({2U, data_->options.depth, b.data_->options.depth}));
  return compare_sketches(*data_, *b.data_, radius, options.confidence, options.limit);
}

}  // namespace statsreduce
