#include "statsreduce/statsreduce.hpp"

#include "base/fail.hpp"
#include "cluster/collection.hpp"
#include "query/answer.hpp"
#include "query/exact.hpp"
#include "sketch/file.hpp"

namespace statsreduce {

Sketch::Sketch(SketchData&& data) : data_(std::make_unique<SketchData>(std::move(data))) {}
Sketch::Sketch(Sketch&& other) noexcept = default;
Sketch& Sketch::operator=(Sketch&& other) noexcept = default;
Sketch::~Sketch() = default;

Sketch Sketch::build(const std::vector<std::string>& sources, const SketchOptions& options, const ReadOptions& read) {
  Transport alone;
  Gathering gathering(
      {.sources = sources, .read = read, .choose_options = [&](SketchOptions& chosen) { chosen = options; }}, alone);
  return Sketch(gathering.sketch().result.sketch);
}

Sketch Sketch::load(const std::string& path) { return Sketch(read_sketch(path)); }

void Sketch::save(const std::string& path) const {
  OutputFile file(path);
  write_sketch(*data_, file);
}

void Sketch::merge(Sketch&& other) { data_->append(std::move(*other.data_)); }

Answer Sketch::query(const Query& query) const { return answer_query(QueryPlan(query), *data_); }

std::uint64_t Sketch::elements() const { return data_->summary.elements(); }

Answer query_exactly(const std::vector<std::string>& sources, const Query& query, const ReadOptions& read) {
  const std::vector<QueryPlan> plans{QueryPlan(query)};
  Transport alone;
  Gathering gathering({.sources = sources, .read = read}, alone);
  Partial pass = exact_pass(gathering, plans, run_silently).value_or(Partial{});
  return exact_answer(plans[0], 0, pass);
}

}  // namespace statsreduce
