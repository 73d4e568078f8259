// Random queries on random documents, against libxml2 on the whole tree.
#include <fmt/core.h>
#include <libxml/parser.h>
#include <libxml/xpath.h>

#include "support/checks.hpp"
#include "support/documents.hpp"
#include "support/sketching.hpp"

namespace statsreduce::test {
namespace {

using Words = std::vector<std::string>;
using Totals = std::map<std::string, std::pair<double, double>>;  // count and sum, by group

class Libxml2 {
 public:
  explicit Libxml2(const std::string& xml)
      : document_(xmlReadMemory(xml.data(), static_cast<int>(xml.size()), "", nullptr, 0), xmlFreeDoc) {}

  Totals answer(const Query& query) {
    Totals totals;
    const auto bases = evaluate(query.base, reinterpret_cast<xmlNodePtr>(document_.get()));
    for (xmlNodePtr base : nodes_of(*bases)) {
      double sum = 0;
      for (const std::string& value : strings(query.aggregates[1].measure, base)) sum += std::stod(value);
      const Words values = strings(query.by[0], base);
      std::set<std::string> groups(values.begin(), values.end());
      if (groups.empty()) groups.insert("");
      for (const std::string& group : groups) ++totals[group].first, totals[group].second += sum;
    }
    return totals;
  }

 private:
  static std::span<xmlNodePtr> nodes_of(const xmlXPathObject& result) {
    return result.nodesetval == nullptr
               ? std::span<xmlNodePtr>()
               : std::span(result.nodesetval->nodeTab, static_cast<std::size_t>(result.nodesetval->nodeNr));
  }

  std::unique_ptr<xmlXPathObject, decltype(&xmlXPathFreeObject)> evaluate(const std::string& expression,
                                                                          xmlNodePtr from) {
    return {xmlXPathNodeEval(from, reinterpret_cast<const xmlChar*>(expression.c_str()), context_.get()),
            xmlXPathFreeObject};
  }

  Words strings(const std::string& expression, xmlNodePtr from) {
    Words found;
    const auto add = [&](xmlChar* text) {
      if (const std::string value = reinterpret_cast<char*>(text); !value.empty() && value != "NaN")
        found.push_back(value);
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

std::string random_path(Random& random, int depth);

std::string random_predicate(Random& random, int depth) {
  static const Words plain{"@n > 2",
                           "@w = 'x'",
                           "@w != 'y'",
                           "1",
                           "last()",
                           "position() < 3",
                           "c >= 10",
                           "not(@n)",
                           "contains(@w, 'x')",
                           "@n mod 2 = 0",
                           "d = @w",
                           "starts-with(name(), 'a')"};
  if (depth > 1 || random.below(3) > 0) return pick(random, plain);
  const std::string path = random_path(random, depth + 1);
  return pick(random,
              Words{path, "not(" + path + ")", "count(" + path + ") > 1", path + " and @n", path + " or c < 5"});
}

std::string random_path(Random& random, int depth) {
  static const Words axes{"",
                          "",
                          "",
                          "",
                          ".//",
                          "../",
                          "ancestor::",
                          "following-sibling::",
                          "preceding-sibling::",
                          "descendant-or-self::",
                          "parent::",
                          "following::",
                          "preceding::"};
  static const Words names{"a", "a", "b", "c", "d", "*"};
  std::string path = pick(random, axes);
  path += pick(random, names);
  if (random.below(3) == 0) path += '[' + random_predicate(random, depth) + ']';
  return depth < 2 && random.below(4) == 0 ? path + '/' + random_path(random, depth + 1) : path;
}

Query random_query(Random& random) {
  const std::string start = pick(random, Words{"//", "//", "/r/", "//a/", "//*/"});
  const std::string base = random_path(random, 0);
  const std::string path = random_path(random, 1);
  const std::string other = random_path(random, 1);
  Query query{.base = pick(random, Words{start + base, start + base, "//a", "/r", "//*", "//c | //d", "//b/@w",
                                         "//a[@w='x']", "(//a)[2]", "//d/text()"})};
  query.by = {pick(
      random, Words{"@w", "name()", "name(..)", "../@w", "d", path + "/@w", "count(" + path + ")",
                    "boolean(" + path + ")", "substring(@w, 1, 1)", "concat(@w, '-', @n)", "translate(@w, 'xz', 'Z')",
                    "substring-after(@w, 'z')", "/r/@w", ".", "round(@n div 2)", "d | @w"})};
  query.aggregates = {
      {},
      {Aggregate::sum, pick(random, Words{"@n", "c", ".//c", ".//@n", "../@n", other + "/@n", "count(" + other + ")",
                                          "sum(.//c)", "string-length(@w)", "@n * 2 - 1", "count(.//*)"})}};
  return query;
}

Totals totals_of(const Answer& answer) {
  Totals totals;
  for (const Row& row : answer.rows)
    totals[row.key[0].value_or("")] = {estimate_of(row.values[0]), row.values[1].estimate.value_or(0)};
  return totals;
}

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

  void add(const Answer& answer, const Totals& truth) {
    if (!answer.unseen) {
      EXPECT_EQ(answer.rows.size(), truth.size());
    }
    for (const Row& row : answer.rows) {
      ASSERT_TRUE(truth.contains(row.key[0].value_or("")));
      const auto [count, sum] = truth.at(row.key[0].value_or(""));
      for (const auto& [value, expected] : {std::pair(row.values[0], count), std::pair(row.values[1], sum)}) {
        EXPECT_TRUE(!value.is_exact() || value.estimate.value_or(0) == expected)
            << "called exact: " << estimate_of(value) << ", truth " << expected;
        intervals += value.is_exact() ? 0 : 1;
        missed += value.is_exact() || covers(value, expected) ? 0 : 1;
      }
    }
  }
};

TEST(Evaluator, AgreesWithLibxml2OrRefuses) {
  const TempFolder folder;
  std::array<int, 4> answered{};
  Coverage coverage;
  for (std::uint64_t seed = 0; seed < 80 && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string xml = plain_document(random, 150);
    Libxml2 oracle(xml);
    Job job = job_for({folder.write("a.xml", xml)});
    job.reading.rule = tiny_units(seed % 2 == 0 ? 60 : 700);
    job.least_piece = 500;
    const SketchData whole = run_alone(job);
    job.reading.sketch = {.size = 2200, .seed = seed, .nodes = 60};
    const SketchData sampled = run_alone(job);
    for (int i = 0; i < 40 && !HasFailure(); ++i) {
      Query query = random_query(random);
      SCOPED_TRACE(fmt::format("seed {}: --base \"{}\" --by \"{}\" --sum \"{}\"", seed, query.base, query.by[0],
                               query.aggregates[1].measure));
      const Totals truth = oracle.answer(query);
      const std::array answers{unless_refused([&] { return ask(whole, query); }),
                               unless_refused([&] { return ask_exactly(job, query, 2); }),
                               unless_refused([&] { return query.from_nodes = true, ask(whole, query); }),
                               unless_refused([&] { return query.from_nodes = false, ask(sampled, query); })};
      for (std::size_t way = 0; way < answers.size(); ++way) {
        const std::optional<Answer>& answer = answers[way];
        if (!answer) continue;
        ++answered[way];
        if (way == 3) coverage.add(*answer, truth);
        EXPECT_TRUE(way == 3 || (answer->exact && totals_of(*answer) == truth))
            << "way " << way << ": " << testing::PrintToString(totals_of(*answer)) << testing::PrintToString(truth);
      }
    }
  }
  EXPECT_GT(answered[0], 1500);
  EXPECT_GT(answered[1], 500);
  EXPECT_GT(answered[2], 50);
  EXPECT_GT(answered[3], 500);
  EXPECT_LT(coverage.missed, 0.05 * coverage.intervals);
}

}  // namespace
}  // namespace statsreduce::test
