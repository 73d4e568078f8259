#include "xpath/grammar.hpp"

#include <utf8proc.h>

#include <boost/spirit/home/x3.hpp>
#include <boost/spirit/home/x3/binary.hpp>
#include <utility>

namespace statsreduce {
namespace grammar {

namespace x3 = boost::spirit::x3;
using Kind = Syntax::Kind;

/// In nodes, of which a bracket takes about eleven. It keeps all recursion over an expression within the stack.
constexpr int kDeepest = 500;

struct Tree {
  std::vector<Syntax> siblings;  ///< The finished children of the node that is being parsed.
  int depth = 0;
};

/// Our parsers give X3 no attribute, because `Node` builds the tree itself. That keeps the grammar free of types.
template <class Derived>
struct Recogniser : x3::parser<Derived> {
  using attribute_type = x3::unused_type;
  static constexpr bool has_attribute = false;

  template <class Context, class RuleContext, class Attribute>
  bool parse(const char*& at, const char* const& end, const Context& context, RuleContext& /*rule*/,
             Attribute& /*none*/) const {
    return this->derived().match(at, end, context);
  }
};

template <class Parser, class Context>
bool matches(const Parser& parser, const char*& at, const char* end, const Context& context) {
  return parser.parse(at, end, context, x3::unused, x3::unused);
}

/// Adds what its parser matches to the tree. No rule backtracks over a node that has matched, except within a node
/// that then fails as a whole.
template <class Parser>
struct Node : Recogniser<Node<Parser>> {
  Kind kind;
  Parser parser;

  template <class Context>
  bool match(const char*& at, const char* end, const Context& context) const {
    Tree& tree = x3::get<Tree>(context);
    if (++tree.depth > kDeepest) throw GrammarError(at, "the expression nests too deeply");
    const char* const begin = at;
    std::vector<Syntax> earlier = std::exchange(tree.siblings, {});
    const bool matched = matches(parser, at, end, context);
    std::vector<Syntax> children = std::exchange(tree.siblings, std::move(earlier));
    if (matched) tree.siblings.push_back({kind, {begin, at}, std::move(children)});
    --tree.depth;
    return matched;
  }
};

/// For each place where only one thing can follow: says what is missing there.
template <class Parser>
struct Need : Recogniser<Need<Parser>> {
  Parser parser;
  const char* expected;

  template <class Context>
  bool match(const char*& at, const char* end, const Context& context) const {
    if (!matches(parser, at, end, context)) throw GrammarError(at, expected);
    return true;
  }
};

/// One character of UTF-8 that passes a test.
struct Character : Recogniser<Character> {
  bool (*passes)(char32_t);

  template <class Context>
  bool match(const char*& at, const char* end, const Context& /*context*/) const {
    utf8proc_int32_t character = 0;
    const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(at), end - at, &character);
    if (bytes <= 0 || !passes(static_cast<char32_t>(character))) return false;
    at += bytes;
    return true;
  }
};

bool starts_name(char32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c >= 0xC0 && c <= 0x1FFF) || c == 0x200C ||
         c == 0x200D || (c >= 0x2070 && c <= 0xEFFFF);
}

bool continues_name(char32_t c) {
  return starts_name(c) || (c >= '0' && c <= '9') || c == '-' || c == '.' || c == 0xB7 || c == 0x203F || c == 0x2040;
}

template <class Parser>
auto node(Kind kind, const Parser& parser) {
  return Node<Parser>{{}, kind, parser};
}

template <class Parser>
auto need(const Parser& parser, const char* expected = "expected a path, a number, a text in quotes or a function") {
  return Need<Parser>{{}, parser, expected};
}

using x3::lit;

const x3::rule<class Expression> expression;
const x3::rule<class Unary> unary;

const auto blanks = *(lit(' ') | '\t' | '\r' | '\n');
const auto digit = Character{{}, [](char32_t c) { return c >= '0' && c <= '9'; }};
const auto name_rest = Character{{}, continues_name};
const auto name = Character{{}, starts_name} >> *name_rest;
auto word(const char* letters) { return lit(letters) >> !name_rest; }
const auto close_parenthesis = need(lit(')'), "expected )");

const auto mantissa = (+digit >> -('.' >> *digit)) | ('.' >> +digit);
const auto number = node(Kind::number, mantissa >> -((lit('e') | 'E') >> -(lit('+') | '-') >> +digit));
auto quoted(char quote) {
  return lit(quote) >> *(x3::byte_ - lit(quote)) >> need(lit(quote), "expected the closing quote");
}
const auto literal = node(Kind::literal, quoted('"') | quoted('\''));
const auto variable = node(Kind::variable, '$' >> need(name, "expected a name"));

const auto node_type = word("text") | word("node");
const auto arguments = expression >> *(',' >> blanks >> need(expression));
const auto call = node(Kind::call, !node_type >> node(Kind::function_name, name) >> blanks >> '(' >> blanks >>
                                       -arguments >> close_parenthesis);
const auto group = '(' >> blanks >> need(expression) >> close_parenthesis;
const auto predicate =
    node(Kind::predicate, '[' >> blanks >> need(expression) >> need(lit(']'), "expected ]") >> blanks);
const auto filter = node(Kind::filter, (number | literal | variable | group | call) >> blanks >> *predicate);

const auto named_axis = &(name >> blanks >> "::") >> node(Kind::axis_name, name) >> blanks >> "::";
const auto axis = named_axis | node(Kind::attribute_sign, lit('@'));
const auto type_test = node(Kind::type_test, node_type >> blanks >> '(' >> blanks >> close_parenthesis);
const auto node_test = type_test | node(Kind::name_test, lit('*') | (name >> -(':' >> (name | '*'))));
const auto dots = node(Kind::dots, lit("..") | '.');
const auto step = node(Kind::step, (dots | (axis >> blanks >> need(node_test, "expected a name or *")) | node_test) >>
                                       blanks >> *predicate);

const auto slashes = node(Kind::slashes, lit("//") | '/');
const auto more_steps =
    *(slashes >> blanks >> need(step, "expected a name, @name, * or .. after the slash (to divide, write div)"));
const auto from_root = (&lit("//") >> more_steps) | (slashes >> blanks >> -(step >> more_steps));
const auto path = node(Kind::path, ((filter | step) >> more_steps) | from_root);

template <class Operand, class Sign>
auto chain(const Operand& operand, const Sign& sign) {
  return node(Kind::chain, operand >> *(node(Kind::sign, sign) >> blanks >> need(operand)));
}

// Each level is a rule, or the type of the last would hold 64 copies of the first.
const x3::rule<class Path> path_rule;
const x3::rule<class Product> product;
const x3::rule<class Sum> sum;
const x3::rule<class Ordering> ordering;
const x3::rule<class Equality> equality;
const x3::rule<class Conjunction> conjunction;

const auto path_rule_def = path;
const auto unary_def = node(Kind::negation, '-' >> blanks >> need(unary)) | chain(path_rule, lit('|'));
const auto product_def = chain(unary, lit('*') | word("div") | word("mod"));
const auto sum_def = chain(product, lit('+') | '-');
const auto ordering_def = chain(sum, (lit('<') | '>') >> -lit('='));
const auto equality_def = chain(ordering, -lit('!') >> '=');
const auto conjunction_def = chain(equality, word("and"));
const auto expression_def = chain(conjunction, word("or"));

BOOST_SPIRIT_DEFINE(path_rule, unary, product, sum, ordering, equality, conjunction, expression)

const auto whole = blanks >> need(expression) >> need(x3::eoi, "expected an operator, or the end of the expression");

}  // namespace grammar

Syntax parse_syntax(std::string_view text) {
  grammar::Tree tree;
  const char* at = text.data();
  grammar::x3::parse(at, text.data() + text.size(), grammar::x3::with<grammar::Tree>(tree)[grammar::whole]);
  return std::move(tree.siblings.front());
}

}  // namespace statsreduce
