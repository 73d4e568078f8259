#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <vector>

#include "support/documents.hpp"

namespace statsreduce::test {

/// One expression, in our language and in the plain XPath 1.0 that means the same.
struct Spellings {
  std::string ours, plain;

  Spellings(std::string in_ours, std::string in_plain) : ours(std::move(in_ours)), plain(std::move(in_plain)) {}
  // NOLINTNEXTLINE(google-explicit-constructor): most are spelt alike
  Spellings(const char* both) : ours(both), plain(both) {}
};

/// Elements `a` to `d` under `r`, with comments, instructions and CDATA. `@n` and the text of `c` are numbers. No value
/// has white space at an end, where we trim and XPath does not.
inline std::string remarked_document(Random& random, std::size_t elements) {
  static const std::vector<std::string> words{"x", "y", "xz", "x y", "Zx", "1 2", "é", "", "NA"};
  static const std::vector<std::string> remarks{"", "", "", "", "", "", "<!--x-->", "<?p y?>", "<![CDATA[]]>"};
  std::string xml = "<r w='x' xml:lang='en-GB'>";
  std::string open;
  for (std::size_t i = 0; i < elements; ++i) {
    while (!open.empty() && (open.size() > 4 || random.below(3) == 0)) {
      xml += fmt::format("</{}>", open.back());
      open.pop_back();
    }
    const char name = "aabcd"[random.below(5)];
    xml += fmt::format("{}<{}", pick(random, remarks), name);
    if (random.below(4) > 0) xml += fmt::format(" n='{}'", static_cast<double>(random.below(12)) / 2 - 1);
    if (random.below(3) > 0) xml += fmt::format(" w='{}'", pick(random, words));
    if (random.below(20) == 0) xml += " xml:lang='de'";
    xml += '>';
    if (name == 'c') {
      xml += fmt::format("{}</c>", random.below(20));
    } else if (name == 'd') {
      for (const char* part : {"{}", "<![CDATA[{}]]>", "{}"}) {
        if (random.below(2) == 0) xml += fmt::format(fmt::runtime(part), pick(random, words));
        xml += pick(random, remarks);
      }
      xml += "</d>";
    } else {
      open += name;
    }
  }
  for (; !open.empty(); open.pop_back()) xml += fmt::format("</{}>", open.back());
  return xml + "</r>";
}

/// Expressions of each type, from every axis, operator and function that has a plain spelling.
class RandomXpath {
 public:
  explicit RandomXpath(Random& random) : random_(random) {}

  Spellings base() {
    return choose({"//{e}", "//{e}", "/r/{e}", "//a/{e}", "//*/{e}", "//a", "//a", "//b", "/r", "//*", "//c | //d",
                   "//b/@w", "//a[@w='x']", "(//a)[2]", "//d/text()", "//d/node()", "//*[{b}]", "//a[{b}]", "//d//."});
  }
  Spellings dimension() {
    return choose({"@w", "@w", "name()", "name(..)", "../@w", "d", "d/text()", "/r/@w", ".", "d | @w", "./@w", "{e}/@w",
                   "{t}", "{t}", "{t}", "{b}", "{i}"});
  }
  Spellings measure() {
    return choose({"@n", "c", ".//c", ".//@n", "../@n", "c/text()", "{e}/@n", "{i}", "{n}", "{n}", "sum(.//c)"});
  }

 private:
  using Choices = std::vector<Spellings>;

  /// `{e}` is elements, `{p}` any nodes, `{t}` a text, `{i}` a whole number, `{n}` any number, and `{b}` a truth. The
  /// first of each in one spelling is the first in the other; `{T}` is the first text again.
  Spellings choose(const Choices& choices) {
    Spellings chosen = pick(random_, choices);
    ++depth_;
    std::optional<Spellings> first_text;
    for (std::size_t at = 0; (at = chosen.ours.find('{')) != std::string::npos;) {
      const std::string hole = chosen.ours.substr(at, 3);
      const Spellings part = fill(hole[1]);
      if (hole == "{t}" && !first_text) first_text = part;
      chosen.ours.replace(at, 3, part.ours);
      chosen.plain.replace(chosen.plain.find(hole), 3, part.plain);
    }
    for (std::size_t at = 0; first_text && (at = chosen.plain.find("{T}")) != std::string::npos;)
      chosen.plain.replace(at, 3, first_text->plain);
    --depth_;
    return chosen;
  }

  Spellings fill(char type) {
    const bool simple = depth_ > 3 || random_.below(3) == 0;
    switch (type) {
      case 'e': return simple ? choose({"a", "b", "c", "d", "*"}) : elements();
      case 'p':
        return choose(
            {"{e}", "{e}", "{e}/@*", "text()", "node()", ".//text()", "@*", "d/node()", "({e} | @w)", "({e} | {e})"});
      case 't': return simple ? choose({"string(@w)", "'x'", "''", "' '", "'x '", "string((d)[1])", "name()"}) : text();
      case 'i': return simple ? choose({"1", "2", "0", "count(*)"}) : whole_number();
      case 'n': return simple ? choose({"number(@n)", "1.5", "2"}) : number();
      default: return simple ? choose({"@n > 2", "@w = 'x'", "@w != 'y'", "not(@n)", "c >= 10", "d = @w"}) : truth();
    }
  }

  /// libxml2 2.9 gets `following` and `preceding` wrong from an attribute, so these start from an element.
  Spellings elements() {
    return choose({".//a",
                   ".//*",
                   "../*",
                   "ancestor::a",
                   "ancestor-or-self::*",
                   "parent::*",
                   "self::a",
                   "descendant::d",
                   "descendant-or-self::a",
                   "following-sibling::*",
                   "preceding-sibling::a",
                   "self::*/following::b",
                   "self::*/preceding::c",
                   "child::*[{b}]",
                   "*[{b}]",
                   "a[1]",
                   "*[last()]",
                   "*[position() < 3]",
                   "./a/./*",
                   ".//*[{i}]",
                   "preceding-sibling::*[1]",
                   "ancestor::*[2]",
                   "*[{b}][1]",
                   "preceding-sibling::*[{b}][position() <= 2]",
                   "following-sibling::a[last()]",
                   "self::*/preceding::*[2]",
                   "following-sibling::*[position() > 1]",
                   "preceding-sibling::*[position() >= 2 and position() < 4]",
                   "ancestor::*[position() = 1 or position() = 3]",
                   "*[position() < 3 and {b}]",
                   "descendant::*[position() mod 2 = 0]",
                   "ancestor::*//c[1]",
                   "{e}/{e}",
                   "{e}/{e}",
                   "d/text()/..",
                   "node()/following-sibling::c"});
  }

  Spellings text() {
    return choose({"string(({p})[1])",
                   "name(({p})[1])",
                   "local-name(({p})[1])",
                   "namespace-uri()",
                   "string({i})",
                   "string({b})",
                   "concat({t}, {t})",
                   "concat({t}, '-', {i})",
                   "substring({t}, {n})",
                   "substring({t}, {n}, {n})",
                   "substring-before({t}, {t})",
                   "substring-after({t}, {t})",
                   "normalize-space({t})",
                   "translate({t}, 'xé1', 'Z ')",
                   "translate({t}, 'xyz12', '')",
                   {"lower-case({t})", "translate({t}, 'ZNA', 'zna')"},
                   {"string-join(({p})[1], '+')", "string(({p})[1])"},
                   {"string(extract({t}, '^x'))", "substring('x', 1, starts-with({t}, 'x'))"},
                   {"string(coalesce(@w, 'y'))", "concat(@w, substring('y', 1, not(string(@w))))"},
                   {"if({b}, 'x', 'y')", "substring('yx', 1 + number({b}), 1)"},
                   {"replace({t}, '[xy]', 'Z')", "translate({t}, 'xy', 'ZZ')"},
                   {"upper-case(string(@w))", "translate(@w, 'xyzé', 'XYZÉ')"}});
  }

  Spellings whole_number() {
    return choose({"count({p})",
                   "count({e})",
                   "string-length({t})",
                   "({i} + {i})",
                   "({i} * {i})",
                   "({i} mod 3)",
                   {"count(tokenize(string(@w)))", "(boolean(string(@w)) + contains(@w, ' '))"}});
  }

  Spellings number() {
    return choose({"{i}",
                   "sum({e}/@n)",
                   "number(({e}/@n)[1])",
                   "({n} - {n})",
                   "({n} * {n})",
                   "({n} div 4)",
                   "({n} mod 2)",
                   "(-{n})",
                   "floor({n})",
                   "ceiling({n})",
                   "round({n})",
                   "number({b})",
                   {"avg(*/@n)", "(sum(*/@n) div count(*/@n))"},
                   {"max(c)", "number(c[not(. < ../c)][1])"},
                   {"abs(@n)", "(@n * (1 - 2 * (@n < 0)))"}});
  }

  Spellings truth() {
    return choose({"boolean({p})",
                   "not({p})",
                   "not({t})",
                   "boolean({n})",
                   "true()",
                   "false()",
                   "lang('en')",
                   "({b} and {b})",
                   "({b} or {b})",
                   "({b} = {b})",
                   "({t} = {t})",
                   "({t} != {t})",
                   "({p} = {t})",
                   "({p} != {p})",
                   "({p} = {b})",
                   "({n} < {n})",
                   "({n} = {n})",
                   "({e}/@n >= {n})",
                   "(c <= .//@n)",
                   "contains({t}, {t})",
                   "starts-with({t}, {t})",
                   {"({n} != 2)", "boolean({n} - 2)"},
                   {"ends-with({t}, 'x')", "(substring({t}, string-length({T})) = 'x')"},
                   {"matches({t}, '^x|y')", "(starts-with({t}, 'x') or contains({T}, 'y'))"}});
  }

  Random& random_;
  int depth_ = 0;
};

}  // namespace statsreduce::test
