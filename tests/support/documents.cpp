#include "support/documents.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace statsreduce::test {
namespace {

using Words = std::vector<std::string>;

void append_hostile(std::string& xml, Random& random, std::size_t& left, int depth) {
  static const Words names{"r", "a", "b", "ab", "p:a", "λόγος", "名", "a.b-c_d", repeat("long", 25)};
  static const Words attributes{"k", "v", "id", "é", repeat("n", 70)};
  static const Words values{
      "",    "1",          "-2.50", "x",         ">",   "/>",           "a&amp;b", "&#233;&#x4E2D;", "two\nlines\r\n\t",
      " 7 ", "2024-02-29", "NA",    "&lt;r&gt;", "1,5", repeat("é", 70)};
  static const Words texts{" ",
                           "\n  ",
                           "\r\n",
                           "text",
                           "12",
                           "a > b",
                           "/>",
                           "'\"",
                           "&lt;&#10;",
                           "]]",
                           "<![CDATA[<a></a>&x;]]]>",
                           "<![CDATA[3]]>",
                           "<!-- </r><a> & -->",
                           "<?pi <a/> ?>",
                           "<!---->",
                           "2023-12-31T23:59:59Z",
                           repeat(" ", 90),
                           repeat("𝄞 ", 40)};
  static const Words spaces{"", "", "", " ", "\n\t"};
  const std::string& name = depth == 0 ? names[0] : pick(random, names);
  xml += '<' + name;
  for (const std::string& attribute : attributes) {
    if (random.below(4) > 0) continue;
    const char quote = random.below(2) == 0 ? '"' : '\'';
    const std::string& space = pick(random, spaces);
    const std::string& value = pick(random, values);
    const char* other_quote = quote == '"' ? "'" : "\"";
    xml +=
        fmt::format(" {0}{1}={1}{2}{3}{4}{2}", attribute, space, quote, value, random.below(8) > 0 ? "" : other_quote);
  }
  xml += pick(random, spaces);
  if (depth > 0 && random.below(4) == 0) return void(xml += "/>");
  xml += '>';
  while (depth == 0 ? left > 0 : random.below(3) > 0) {
    if (left > 0 && depth < 6 && random.below(2) == 0) {
      append_hostile(xml, random, --left, depth + 1);
    } else {
      xml += pick(random, texts);
    }
  }
  xml += "</" + name + pick(random, spaces) + '>';
}

void append_plain(std::string& xml, Random& random, std::size_t& left, int depth) {
  static const Words names{"a", "a", "b", "c", "d"};
  static const Words words{"x", "y", "zed", "xy"};
  const std::string& name = depth == 0 ? "r" : pick(random, names);
  xml += '<' + name;
  if (random.below(3) > 0) xml += fmt::format(" n='{}'", static_cast<int>(random.below(12)) - 3);
  if (random.below(2) > 0) xml += fmt::format(" w='{}'", pick(random, words));
  xml += '>';
  if (name == "c") xml += std::to_string(random.below(20));
  if (name == "d") xml += pick(random, words);
  while (name != "c" && name != "d" && left > 0 && (depth == 0 || (depth < 5 && random.below(3) > 0)))
    append_plain(xml, random, --left, depth + 1);
  xml += "</" + name + '>';
}

double draw(Random& random, Law law) {
  switch (law) {
    case Law::lognormal: return std::exp(2 * random.normal());
    case Law::pareto: return std::pow(random.uniform(), -1 / 1.2);
    case Law::signed_values: return std::exp(1.5 * random.normal()) * (random.below(5) < 2 ? -1 : 1);
    case Law::spiky:
      return random.below(300) == 0 ? 5000 + static_cast<double>(random.below(5000)) : 1 + random.uniform();
  }
  return 0;
}

}  // namespace

std::string hostile_document(Random& random, std::size_t elements) {
  static const Words prologs{"", "<?xml version='1.0'?>\n", "\xEF\xBB\xBF<!-- <r> -->",
                             "<!DOCTYPE r [<!ELEMENT r ANY><!-- ]> --><?x '?><!NOTATION n SYSTEM ']>'>]>"};
  std::string xml = pick(random, prologs);
  append_hostile(xml, random, elements, 0);
  return xml + (random.below(2) == 0 ? "" : "\n<!-- end -->\n");
}

std::string plain_document(Random& random, std::size_t elements) {
  std::string xml;
  append_plain(xml, random, elements, 0);
  return xml;
}

std::string skewed_rows(Random& random, std::size_t rows, std::size_t groups, Law law) {
  const Zipf zipf(groups);
  std::string xml = "<rows>\n";
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t group = zipf(random);
    xml += fmt::format("<r g=\"g{}\" v=\"{:.3f}\" even=\"{}\"/>\n", group, draw(random, law), i % 2 == 0);
  }
  return xml + "</rows>\n";
}

Zipf::Zipf(std::size_t n) {
  double total = 0;
  for (std::size_t i = 1; i <= n; ++i) cumulative_.push_back(total += 1 / static_cast<double>(i));
}

std::size_t Zipf::operator()(Random& random) const {
  return static_cast<std::size_t>(std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_.back()) -
                                  cumulative_.begin());
}

std::string repeat(std::string_view text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace statsreduce::test
