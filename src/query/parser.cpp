#include <re2/re2.h>

#include <array>
#include <tao/pegtl/contrib/parse_tree.hpp>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "query/expression.hpp"
#include "query/grammar.hpp"

namespace statsreduce {
namespace {

namespace pegtl = tao::pegtl;
namespace g = grammar;
using Syntax = pegtl::parse_tree::node;
using enum Operation;

constexpr std::size_t kLongestExpression = 20000;
constexpr int kDeepestExpression = 1000;  // in rules of the grammar, of which a bracket takes about 25
constexpr std::size_t kLongestChain = 1000;

struct Signature {
  std::string_view name;
  Operation operation;
  Type type;
  std::size_t least = 2, most = 2;
};

constexpr std::array<Signature, 49> kSignatures{{
    {"or", logical_or, Type::truth},
    {"and", logical_and, Type::truth},
    {"=", equal, Type::truth},
    {"!=", not_equal, Type::truth},
    {"<", less, Type::truth},
    {"<=", less_or_equal, Type::truth},
    {">", greater, Type::truth},
    {">=", greater_or_equal, Type::truth},
    {"+", add, Type::numbers},
    {"-", subtract, Type::numbers},
    {"*", multiply, Type::numbers},
    {"div", divide, Type::numbers},
    {"mod", modulo, Type::numbers},
    {"|", union_of, Type::nodes},
    {"last", last, Type::numbers, 0, 0},
    {"position", position, Type::numbers, 0, 0},
    {"count", count, Type::numbers, 1, 1},
    {"local-name", Operation::local_name, Type::texts, 0, 1},
    {"namespace-uri", namespace_uri, Type::texts, 0, 1},
    {"name", name, Type::texts, 0, 1},
    {"string", string, Type::texts, 0, 1},
    {"concat", concat, Type::texts, 2, 100},
    {"starts-with", starts_with, Type::truth},
    {"ends-with", ends_with, Type::truth},
    {"contains", contains, Type::truth},
    {"substring-before", substring_before, Type::texts},
    {"substring-after", substring_after, Type::texts},
    {"substring", substring, Type::texts, 2, 3},
    {"string-length", string_length, Type::numbers, 0, 1},
    {"normalize-space", normalize_space, Type::texts, 0, 1},
    {"translate", translate, Type::texts, 3, 3},
    {"boolean", boolean, Type::truth, 1, 1},
    {"not", logical_not, Type::truth, 1, 1},
    {"true", always, Type::truth, 0, 0},
    {"false", never, Type::truth, 0, 0},
    {"lang", lang, Type::truth, 1, 1},
    {"number", number, Type::numbers, 0, 1},
    {"sum", sum, Type::numbers, 1, 1},
    {"floor", Operation::floor, Type::numbers, 1, 1},
    {"ceiling", ceiling, Type::numbers, 1, 1},
    {"round", Operation::round, Type::numbers, 1, 1},
    {"tokenize", tokenize, Type::texts, 1, 2},
    {"matches", matches, Type::truth},
    {"extract", extract, Type::texts},
    {"lower-case", lower_case, Type::texts, 1, 1},
    {"string-join", string_join, Type::texts, 1, 2},
    {"coalesce", coalesce, Type::texts, 1, 100},
    {"seconds", seconds, Type::numbers, 1, 1},
    {"parse-date", parse_date, Type::texts},
}};

constexpr std::array<std::string_view, 12> kAxes{"child",
                                                 "descendant",
                                                 "descendant-or-self",
                                                 "self",
                                                 "attribute",
                                                 "parent",
                                                 "ancestor",
                                                 "ancestor-or-self",
                                                 "following-sibling",
                                                 "preceding-sibling",
                                                 "following",
                                                 "preceding"};

template <class Rule>
struct Selector
    : pegtl::parse_tree::selector<
          Rule, pegtl::parse_tree::store_content::on<
                    g::Number, g::Literal, g::Variable, g::FunctionName, g::Call, g::Predicate, g::AxisName,
                    g::AttributeSign, g::TypeTest, g::NameTest, g::Dots, g::Step, g::Slashes, g::Filter, g::Path,
                    g::Union, g::Negation, g::Product, g::Sum, g::Ordering, g::Equality, g::And, g::Or>> {};
template <class Sign>
struct Selector<g::Operator<Sign>> : std::true_type {};

thread_local int rule_depth = 0;

template <class Rule>
struct Control : pegtl::normal<Rule> {
  template <class Input, class... States>
  static void start(const Input& input, States&&... /*states*/) {
    if (++rule_depth > kDeepestExpression) throw pegtl::parse_error("the expression nests too deeply", input);
  }
  template <class... Any>
  static void success(Any&&... /*any*/) {
    --rule_depth;
  }
  template <class... Any>
  static void failure(Any&&... /*any*/) {
    --rule_depth;
  }
  template <class Input, class... States>
  [[noreturn]] static void raise(const Input& input, States&&... /*states*/) {
    throw pegtl::parse_error(g::kNeeded<Rule>, input);
  }
};

[[noreturn]] void refuse(std::string_view text, std::size_t at, std::string_view cause) {
  fail(Fault::usage, "{}\n  {}\n  {}^", cause, printable(text),
       std::string(display_width(printable(text.substr(0, at))), ' '));
}

bool depends_on_position(const Expression& expression) {
  return expression.operation == last || expression.operation == position ||
         std::ranges::any_of(expression.arguments, depends_on_position);
}

bool finds_text(const PathStep& step, const PathStep* next) {
  const bool can_reach_text = step.axis != Axis::attribute && step.axis != Axis::self && step.axis != Axis::parent &&
                              step.axis != Axis::ancestor && step.axis != Axis::ancestor_or_self;
  if (step.test == PathStep::text) return step.axis != Axis::attribute;
  // A text node has nothing below it, so it adds nothing to a step that goes down next.
  const bool goes_down_next =
      next != nullptr && step.predicates.empty() &&
      (next->axis == Axis::child || next->axis == Axis::attribute || next->axis == Axis::descendant);
  return step.test == PathStep::any_node && can_reach_text && !goes_down_next;
}

/// `./a/.` is `a`.
void normalise(std::vector<PathStep>& steps) {
  const PathStep stay{.axis = Axis::self};
  if (std::ranges::any_of(steps, [&](const PathStep& step) { return step != stay; })) {
    std::erase(steps, stay);
  } else if (steps.size() > 1) {
    steps.resize(1);
  }
  for (std::size_t i = 0; i < steps.size(); ++i)
    steps[i].finds_text = finds_text(steps[i], i + 1 < steps.size() ? &steps[i + 1] : nullptr);
}

/// Turns syntax into an expression, and checks names and types on the way.
class Builder {
 public:
  Builder(std::string_view text, const Namespaces& namespaces) : text_(text), namespaces_(namespaces) {}

  Expression build(const Syntax& syntax) {
    if (syntax.is_type<g::Number>()) {
      const Reading reading = read_value(syntax.string_view());
      if (reading.kind != ValueKind::number) mistake(syntax, "this number is out of range");
      Expression literal = make(syntax, number_literal, Type::numbers);
      literal.number = Number::of_text(syntax.string_view(), reading.number);
      return literal;
    }
    if (syntax.is_type<g::Literal>()) {
      Expression literal = make(syntax, text_literal, Type::texts);
      literal.text = syntax.string_view().substr(1, syntax.string_view().size() - 2);
      return literal;
    }
    if (syntax.is_type<g::Variable>()) {
      if (syntax.string_view() != "$file" && syntax.string_view() != "$site")
        mistake(syntax, "the only variables are $file and $site");
      return make(syntax, syntax.string_view() == "$file" ? file : site, Type::texts);
    }
    if (syntax.is_type<g::Negation>()) {
      Expression negation = make(syntax, negate, Type::numbers);
      negation.arguments.push_back(build(*syntax.children[0]));
      return negation;
    }
    if (syntax.is_type<g::Call>()) return call(syntax);
    if (syntax.is_type<g::Filter>()) return filtered(syntax);
    return syntax.is_type<g::Path>() ? path_of(syntax) : chain(syntax);
  }

 private:
  static Expression make(const Syntax& syntax, Operation operation, Type type) {
    return {.operation = operation, .type = type, .source = std::string(trim(syntax.string_view()))};
  }

  [[noreturn]] void mistake(const Syntax& syntax, std::string_view cause) const {
    refuse(text_, syntax.begin().byte, cause);
  }

  Expression nodes(const Syntax& syntax) {
    Expression expression = build(syntax);
    if (expression.type != Type::nodes) mistake(syntax, "expected a path here");
    return expression;
  }

  Expression chain(const Syntax& syntax) {
    const auto operand = [&](std::size_t i) {
      return syntax.is_type<g::Union>() && syntax.children.size() > 1 ? nodes(*syntax.children[i])
                                                                      : build(*syntax.children[i]);
    };
    Expression left = operand(0);
    for (std::size_t i = 1; i < syntax.children.size(); i += 2) {
      if (++operators_ > kLongestChain)
        mistake(*syntax.children[i], fmt::format("an expression can have {} operators", kLongestChain));
      const Signature& sign = *std::ranges::find(kSignatures, syntax.children[i]->string_view(), &Signature::name);
      Expression joined = make(syntax, sign.operation, sign.type);
      joined.arguments.push_back(std::move(left));
      joined.arguments.push_back(operand(i + 1));
      if (is_comparison(joined.operation)) prepare_comparison(joined, *syntax.children[i]);
      left = std::move(joined);
    }
    return left;
  }

  void prepare_comparison(Expression& comparison, const Syntax& sign) const {
    comparison.compared = choose_comparison(comparison);
    for (const Expression& side : comparison.arguments) {
      // As text it would be put in order by its first digits, and 2015-03-01 without quotes is 2011.
      const bool ordered_as_text = comparison.compared == Compared::texts && !is_equality(comparison.operation);
      if (ordered_as_text && looks_like_a_date(trim(side.text))) {
        mistake(sign, fmt::format(R"({} is not a date in ISO 8601. Write one such as "2019-11-30"; if the data has )"
                                  "another form, read that with parse-date(PATH, FORMAT)",
                                  quote(side.text)));
      }
      if (side.operation == subtract && read_time(side.source))
        mistake(sign, fmt::format(R"(a date needs quotes, or it is a subtraction: write "{}")", side.source));
    }
  }

  Expression call(const Syntax& syntax) {
    const std::string_view called = syntax.children[0]->string_view();
    const auto* signature = std::ranges::find(kSignatures, called, &Signature::name);
    if (called == "comment" || called == "processing-instruction" || called == "id") {
      mistake(syntax, fmt::format("{}() is not supported", called));
    }
    if (signature == kSignatures.end() || signature->operation < last)
      mistake(syntax, fmt::format("there is no function {}()", called));
    const std::size_t given = syntax.children.size() - 1;
    if (given < signature->least || given > signature->most) {
      mistake(syntax, fmt::format("{}() takes {} {}", called, given < signature->least ? "at least" : "at most",
                                  count_of(given < signature->least ? signature->least : signature->most, "argument")));
    }
    const Operation operation = signature->operation;
    Expression result = make(syntax, operation, signature->type);
    const bool of_nodes = operation >= Operation::local_name && operation <= name;
    for (std::size_t i = 1; i <= given; ++i)
      result.arguments.push_back(of_nodes ? nodes(*syntax.children[i]) : build(*syntax.children[i]));
    if (given == 0 && signature->most == 1) result.arguments.push_back(parse_expression("."));
    if (operation == tokenize || operation == matches || operation == extract) {
      if (given == 2 && result.arguments[1].operation != text_literal)
        mistake(*syntax.children[2], "the pattern must be a text in quotes");
      result.pattern = std::make_shared<const RE2>(given == 2 ? result.arguments[1].text : "\\s+", RE2::Quiet);
      if (!result.pattern->ok())
        mistake(*syntax.children[2], "not a regular expression: " + printable(result.pattern->error()));
      result.text = result.pattern->pattern();
      result.arguments.resize(1);
    }
    if (operation == parse_date) {
      result.text = result.arguments[1].text;
      if (result.arguments[1].operation != text_literal)
        mistake(*syntax.children[2], "the format must be a text in quotes");
      if (result.text.find("%Z") != std::string::npos)
        mistake(
            *syntax.children[2],
            R"(%Z would ignore the zone. Use %z, and put an offset in the name's place, as in concat(substring-before(d, "IST"), "+0530"))");
      result.arguments.resize(1);
    }
    return result;
  }

  Expression filtered(const Syntax& syntax) {
    if (syntax.children.size() == 1) return build(*syntax.children[0]);
    Expression result = make(syntax, filter, Type::nodes);
    result.arguments.push_back(nodes(*syntax.children[0]));
    result.steps.emplace_back().axis = Axis::self;
    for (std::size_t i = 1; i < syntax.children.size(); ++i) add_predicate(result.steps[0], *syntax.children[i]);
    return result;
  }

  Expression path_of(const Syntax& syntax) {
    const Syntax& first = *syntax.children[0];
    if (first.is_type<g::Filter>() && syntax.children.size() == 1) return build(first);
    Expression result = make(syntax, path, Type::nodes);
    result.absolute = first.is_type<g::Slashes>();
    bool anywhere_below = false;
    for (const auto& part : syntax.children) {
      if (part->is_type<g::Filter>()) result.arguments.push_back(nodes(*part));
      if (part->is_type<g::Slashes>()) anywhere_below = part->string_view() == "//";
      if (!part->is_type<g::Step>()) continue;
      PathStep next = step(*part);
      // `//a` is `descendant::a` unless positions count, and that is one step and not two.
      if (anywhere_below && next.axis == Axis::child && !next.positional) {
        next.axis = Axis::descendant;
      } else if (anywhere_below) {
        result.steps.emplace_back().axis = Axis::descendant_or_self;
      }
      result.steps.push_back(std::move(next));
    }
    normalise(result.steps);
    return result;
  }

  PathStep step(const Syntax& syntax) {
    PathStep result;
    result.source = trim(syntax.string_view());
    for (const auto& part : syntax.children) {
      const std::string_view written = part->string_view();
      if (part->is_type<g::Dots>()) result.axis = written == ".." ? Axis::parent : Axis::self;
      if (part->is_type<g::AttributeSign>()) result.axis = Axis::attribute;
      if (part->is_type<g::TypeTest>()) result.test = written.starts_with("text") ? PathStep::text : PathStep::any_node;
      if (part->is_type<g::NameTest>()) name_test(result, written);
      if (part->is_type<g::Predicate>()) add_predicate(result, *part);
      if (part->is_type<g::AxisName>()) {
        const auto* axis = std::ranges::find(kAxes, written);
        if (axis == kAxes.end()) mistake(*part, fmt::format("there is no axis {}::", written));
        result.axis = static_cast<Axis>(axis - kAxes.begin());
      }
    }
    return result;
  }

  void name_test(PathStep& step, std::string_view written) const {
    step.name = statsreduce::local_name(written);
    step.name_hash = hash_text(step.name);
    step.test = step.name == "*" ? PathStep::any_name : PathStep::named;
    if (step.name != written) step.prefix = written.substr(0, written.find(':'));
    if (const auto bound = namespaces_.find(step.prefix); bound != namespaces_.end()) step.uri = bound->second;
  }

  void add_predicate(PathStep& step, const Syntax& syntax) {
    const Expression& predicate = step.predicates.emplace_back(build(*syntax.children[0]));
    step.positional |= predicate.type == Type::numbers || depends_on_position(predicate);
  }

  std::string_view text_;
  const Namespaces& namespaces_;
  std::size_t operators_ = 0;
};

}  // namespace

Expression parse_expression(std::string_view text, const Namespaces& namespaces) {
  if (text.size() > kLongestExpression)
    fail(Fault::usage, "an expression can have at most {} bytes", kLongestExpression);
  std::unique_ptr<Syntax> syntax;
  try {
    rule_depth = 0;
    syntax = pegtl::parse_tree::parse<g::Whole, Selector, pegtl::nothing, Control>(
        pegtl::memory_input(text.data(), text.size(), ""));
  } catch (const pegtl::parse_error& error) {
    refuse(text, error.positions().front().byte, error.message());
  }
  return Builder(text, namespaces).build(*syntax->children.front());
}

}  // namespace statsreduce
