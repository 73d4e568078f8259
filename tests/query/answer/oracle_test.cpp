// Random queries on random documents, against libxml2 on the whole tree.
#include <fmt/core.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>
#include <re2/re2.h>

#include <numeric>

#include "query/answer/from_sketch.hpp"
#include "sketch/format/file.hpp"
#include "support/checks.hpp"
#include "support/random_xpath.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using Words = std::vector<std::string>;
/// Each aggregate of each group, in the order of `query_of`.
using Truth = std::map<std::string, std::vector<std::optional<double>>>;

struct Question {
  Spellings base, dimension, measure, distinct;
};

Query query_of(const Question& question) {
  const std::string& measure = question.measure.ours;
  return {.base = question.base.ours,
          .by = {question.dimension.ours},
          .aggregates = {{},
                         {Aggregate::sum, measure},
                         {Aggregate::avg, measure},
                         {Aggregate::min, measure},
                         {Aggregate::max, measure},
                         {Aggregate::median, measure},
                         {Aggregate::quantile, measure, 0.75},
                         {Aggregate::distinct, question.distinct.ours}}};
}

class Libxml2 {
 public:
  explicit Libxml2(const std::string& xml)
      : document_(xmlReadMemory(xml.data(), static_cast<int>(xml.size()), "", nullptr, XML_PARSE_NOCDATA), xmlFreeDoc) {
    remove_empty_texts(xmlDocGetRootElement(document_.get()));
  }

  Truth answer(const Question& question) {
    std::map<std::string, Group> groups;
    const auto bases = evaluate(question.base.plain, reinterpret_cast<xmlNodePtr>(document_.get()));
    for (xmlNodePtr base : nodes_of(*bases)) {
      const Words values = strings(question.dimension.plain, base);
      std::set<std::string> keys(values.begin(), values.end());
      if (keys.empty()) keys.insert("");
      for (const std::string& key : keys) {
        Group& group = groups[key];
        ++group.count;
        for (const std::string& value : strings(question.measure.plain, base))
          group.numbers.push_back(std::stod(value));
        for (const std::string& value : strings(question.distinct.plain, base)) group.texts.insert(value);
      }
    }
    Truth truth;
    for (auto& [key, group] : groups) truth[key] = aggregates_of(group);
    return truth;
  }

 private:
  struct Group {
    double count = 0;
    std::vector<double> numbers;
    std::set<std::string> texts;
  };

  static std::vector<std::optional<double>> aggregates_of(Group& group) {
    std::vector<double>& numbers = group.numbers;
    const auto texts = static_cast<double>(group.texts.size());
    if (numbers.empty()) return {group.count, {}, {}, {}, {}, {}, {}, texts};
    std::ranges::sort(numbers);
    const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
    return {group.count,
            sum,
            sum / static_cast<double>(numbers.size()),
            numbers.front(),
            numbers.back(),
            numbers[(numbers.size() + 1) / 2 - 1],
            numbers[(3 * numbers.size() + 3) / 4 - 1],
            texts};
  }

  /// libxml2 makes one of empty CDATA, which XPath's data model forbids.
  static void remove_empty_texts(xmlNodePtr parent) {
    for (xmlNodePtr next = parent->children; next != nullptr;) {
      xmlNodePtr child = std::exchange(next, next->next);
      if (child->type == XML_ELEMENT_NODE) remove_empty_texts(child);
      if (child->type != XML_TEXT_NODE || xmlStrlen(child->content) > 0) continue;
      xmlUnlinkNode(child);
      xmlFreeNode(child);
    }
  }

  static std::span<xmlNodePtr> nodes_of(const xmlXPathObject& result) {
    return result.nodesetval == nullptr
               ? std::span<xmlNodePtr>()
               : std::span(result.nodesetval->nodeTab, static_cast<std::size_t>(result.nodesetval->nodeNr));
  }

  std::unique_ptr<xmlXPathObject, decltype(&xmlXPathFreeObject)> evaluate(const std::string& expression,
                                                                          xmlNodePtr from) {
    xmlXPathObjectPtr result =
        xmlXPathNodeEval(from, reinterpret_cast<const xmlChar*>(expression.c_str()), context_.get());
    if (result == nullptr) throw std::runtime_error("libxml2 refuses " + expression);
    return {result, xmlXPathFreeObject};
  }

  /// Trimmed, as keys and values are, and without the empty and the missing.
  Words strings(const std::string& expression, xmlNodePtr from) {
    Words found;
    const auto add = [&](xmlChar* text) {
      const std::string value(trim(reinterpret_cast<char*>(text)));
      if (!value.empty() && value != "NaN") found.push_back(value);
      xmlFree(text);
    };
    const auto result = evaluate(expression, from);
    if (result->type != XPATH_NODESET) add(xmlXPathCastToString(result.get()));
    for (xmlNodePtr node : nodes_of(*result)) add(xmlXPathCastNodeToString(node));
    return found;
  }

  std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document_;
  std::unique_ptr<xmlXPathContext, decltype(&xmlXPathFreeContext)> context_{xmlXPathNewContext(document_.get()),
                                                                            xmlXPathFreeContext};
};

/// Nothing if it is refused for a reason that plain XPath does not have.
std::optional<Answer> unless_refused(const std::function<Answer()>& asking) {
  try {
    return asking();
  } catch (const Error& error) {
    EXPECT_TRUE(error.fault() == Fault::unanswerable ||
                std::string_view(error.what()).find("matches nothing") != kNowhere)
        << error.what();
    return std::nullopt;
  }
}

struct Coverage {
  int intervals = 0, missed = 0;

  void add(const Answer& answer, const Truth& truth) {
    if (!answer.unseen) {
      EXPECT_EQ(answer.rows.size(), truth.size());
    }
    for (const Row& row : answer.rows) {
      const std::string key = row.key[0].value_or("");
      ASSERT_TRUE(truth.contains(key)) << "there is no group " << key;
      for (std::size_t i = 0; i < row.values.size(); ++i) {
        SCOPED_TRACE(fmt::format("{} of \"{}\"", answer.aggregates[i], key));
        add(row.values[i], truth.at(key)[i]);
      }
    }
  }

  void add(const Value& value, std::optional<double> truth) {
    if (value.is_exact()) {
      EXPECT_TRUE(truth ? value.estimate && covers(value, *truth) : !value.estimate)
          << "called exact: " << estimate_of(value) << ", truth " << truth.value_or(NAN);
    } else if (truth) {
      ++intervals;
      missed += covers(value, *truth) ? 0 : 1;
    }
  }
};

TEST(Evaluator, AgreesWithLibxml2OrRefuses) {
  const TempFolder folder;
  enum Way { from_whole, exactly, from_nodes, from_sample };
  std::array<int, 4> answered{};
  Coverage coverage;
  for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string xml = remarked_document(random, 120);
    Libxml2 oracle(xml);
    SketchJob job = job_for({folder.write("a.xml", xml)});
    job.settings.rule = tiny_units(seed % 2 == 0 ? 60 : 700);
    job.policy.least_piece = 500;
    const SketchData whole = run_alone(job);
    job.sketch = {.size = 2200, .seed = seed, .nodes = 60};
    const SketchData sampled = run_alone(job);
    RandomXpath xpath(random);
    for (int i = 0; i < 50 && !HasFailure(); ++i) {
      const Question question{xpath.base(), xpath.dimension(), xpath.measure(), i % 2 == 0 ? "@w" : xpath.dimension()};
      SCOPED_TRACE(fmt::format(R"(seed {}: --base "{}" --by "{}" --sum "{}" --distinct "{}")", seed, question.base.ours,
                               question.dimension.ours, question.measure.ours, question.distinct.ours));
      const Query query = query_of(question);
      Query of_nodes = query;
      of_nodes.from_nodes = true;
      const Truth truth = oracle.answer(question);
      const std::array answers{
          unless_refused([&] { return ask(whole, query); }), unless_refused([&] { return ask_exactly(job, query, 2); }),
          unless_refused([&] { return ask(whole, of_nodes); }), unless_refused([&] { return ask(sampled, query); })};
      for (const Way way : {from_whole, exactly, from_nodes, from_sample}) {
        const std::optional<Answer>& answer = answers[way];
        if (!answer) continue;
        SCOPED_TRACE(fmt::format("way {}", static_cast<int>(way)));
        ++answered[way];
        EXPECT_TRUE(way == from_sample || answer->exact);
        coverage.add(*answer, truth);
      }
    }
  }
  EXPECT_GT(answered[from_whole], 4000);
  EXPECT_GT(answered[exactly], 1500);
  EXPECT_GT(answered[from_nodes], 50);
  EXPECT_GT(answered[from_sample], 1000);
  EXPECT_LT(coverage.missed, 0.05 * coverage.intervals);
}

/// Text at the document's end makes it too large for the sketch, whose condensed levels still hold every record.
TEST(CondensedRecords, AgreeWithLibxml2) {
  const TempFolder folder;
  ByLevel<int> answered;
  Coverage coverage;
  for (std::uint64_t seed = 0; seed < 150 && !HasFailure(); ++seed) {
    Random random(seed);
    std::string xml = remarked_document(random, 120);
    if (seed % 3 > 0) RE2::GlobalReplace(&xml, R"(<!--x-->|<\?p y\?>)", "");
    // More values than the summary lists.
    for (int i = 0; seed % 4 == 0 && i < 1100; ++i) xml.insert(xml.rfind('<'), fmt::format("<d w='xyz {}'/>", i));
    xml.insert(xml.rfind('<'), repeat("<e>" + repeat("filler ", 1000) + "</e>", 45));
    Libxml2 oracle(xml);
    SketchJob job = job_for({folder.write("a.xml", xml)}, {.size = 300000});
    job.settings.rule = tiny_units(seed % 2 == 0 ? 60 : 700);
    job.policy.least_piece = 500;
    const SketchData sketch = sketch_from_bytes(bytes_of(run_alone(job, 2)));
    ASSERT_TRUE(!sketch.is_whole() && sketch.is_whole(Level::facts) && sketch.is_whole(Level::names));
    const PathIndex index(sketch.summary);
    RandomXpath xpath(random);
    for (int i = 0; i < 50 && !HasFailure(); ++i) {
      const Question question{xpath.base(), xpath.dimension(), xpath.measure(), i % 2 == 0 ? "@w" : xpath.dimension()};
      SCOPED_TRACE(fmt::format(R"(seed {}: --base "{}" --by "{}" --sum "{}" --distinct "{}")", seed, question.base.ours,
                               question.dimension.ours, question.measure.ours, question.distinct.ours));
      const QueryPlan plan(query_of(question));
      Level level = Level::whole;
      const std::optional<Answer> answer = unless_refused([&] {
        level = reach_of_records(plan, sketch, index).level;
        return Answer();
      });
      if (!answer || level == Level::whole) continue;
      ++answered[level];
      coverage.add(answer_query(plan, sketch), oracle.answer(question));
    }
  }
  EXPECT_EQ(coverage.intervals, 0);
  EXPECT_GT(answered.facts, 500);
  EXPECT_GT(answered.names, 100);
}

}  // namespace
}  // namespace statsreduce::test
