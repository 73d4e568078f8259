// From syntax to an expression: names and types are checked here.
#include <re2/re2.h>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "base/value.hpp"
#include "xpath/grammar.hpp"
#include "xpath/habits.hpp"
#include "xpath/normalise.hpp"
#include "xpath/vocabulary.hpp"

namespace statsreduce {
namespace {

using Kind = Syntax::Kind;
using enum Operation;

constexpr std::size_t kLongestExpression = 20000;
constexpr std::size_t kLongestChain = 1000;

class Builder {
 public:
  explicit Builder(const Namespaces& namespaces) : namespaces_(namespaces) {}

  Expression build(const Syntax& syntax) {
    if (syntax.kind == Kind::number) {
      const ParsedValue parsed = parse_value(syntax.text);
      if (parsed.kind != ValueKind::number) mistake(syntax, "this number is out of range");
      Expression literal = make(syntax, number_literal, Type::numbers);
      literal.number = Number::of_text(syntax.text, parsed.number);
      return literal;
    }
    if (syntax.kind == Kind::literal) {
      Expression literal = make(syntax, text_literal, Type::texts);
      literal.text = syntax.text.substr(1, syntax.text.size() - 2);
      return literal;
    }
    if (syntax.kind == Kind::variable) {
      const Signature* variable = find_variable(syntax.text);
      if (variable == nullptr) mistake(syntax, "the only variables are $file, $site, $line and $offset");
      return make(syntax, variable->operation, variable->type);
    }
    if (syntax.kind == Kind::negation) {
      Expression negation = make(syntax, negate, Type::numbers);
      negation.arguments.push_back(build(syntax.children[0]));
      return negation;
    }
    if (syntax.kind == Kind::call) return call(syntax);
    if (syntax.kind == Kind::filter) return filtered(syntax);
    return syntax.kind == Kind::path ? path_of(syntax) : chain(syntax);
  }

 private:
  static Expression make(const Syntax& syntax, Operation operation, Type type) {
    return {.operation = operation, .type = type, .source = std::string(trim(syntax.text))};
  }

  [[noreturn]] static void mistake(const Syntax& syntax, const std::string& cause) {
    throw GrammarError(syntax.text.data(), cause);
  }

  Expression nodes(const Syntax& syntax) {
    Expression expression = build(syntax);
    if (expression.type != Type::nodes) mistake(syntax, "expected a path here");
    return expression;
  }

  Expression chain(const Syntax& syntax) {
    const bool is_union = syntax.children.size() > 1 && syntax.children[1].text == "|";
    const auto operand = [&](std::size_t i) {
      return is_union ? nodes(syntax.children[i]) : build(syntax.children[i]);
    };
    Expression left = operand(0);
    for (std::size_t i = 1; i < syntax.children.size(); i += 2) {
      if (++operators_ > kLongestChain)
        mistake(syntax.children[i], fmt::format("an expression can have {} operators", kLongestChain));
      const Signature& sign = *find_operator(syntax.children[i].text);
      if (i > 1 && is_comparison(sign.operation) && !is_equality(sign.operation)) refuse_chained_comparison(syntax, i);
      Expression joined = make(syntax, sign.operation, sign.type);
      joined.arguments.push_back(std::move(left));
      joined.arguments.push_back(operand(i + 1));
      if (is_comparison(joined.operation)) prepare_comparison(joined, syntax.children[i]);
      left = std::move(joined);
    }
    return left;
  }

  /// XPath would compare the first result, as 0 or 1, with the third value.
  [[noreturn]] static void refuse_chained_comparison(const Syntax& chain, std::size_t second_sign) {
    const auto part = [&](std::size_t i) { return printable(trim(chain.children[second_sign - 3 + i].text)); };
    mistake(chain.children[second_sign], fmt::format("comparisons do not chain; write {0} {1} {2} and {2} {3} {4}",
                                                     part(0), part(1), part(2), part(3), part(4)));
  }

  static void prepare_comparison(Expression& comparison, const Syntax& sign) {
    comparison.compared = choose_comparison(comparison);
    for (const Expression& side : comparison.arguments) {
      // As text it would be put in order by its first digits, and 2015-03-01 without quotes is 2011.
      const bool ordered_as_text = comparison.compared == Compared::texts && !is_equality(comparison.operation);
      if (ordered_as_text && looks_like_a_date(trim(side.text))) {
        mistake(sign, fmt::format(R"({} is not a date in ISO 8601. Write one such as "2019-11-30"; if the data has )"
                                  "another form, read that with parse-date(PATH, FORMAT)",
                                  quote(side.text)));
      }
      const bool has_month = std::ranges::count(comparison.arguments, month, &Expression::operation) > 0;
      if (has_month && side.operation == text_literal && !side.text.empty() && !read_time_or_part(side.text))
        mistake(
            sign,
            R"(month() gives a text such as "2024-03". For the month of any year, write ends-with(month(t), "-03"))");
      if (side.operation == subtract && read_time(side.source))
        mistake(sign, fmt::format(R"(a date needs quotes, or it is a subtraction: write "{}")", side.source));
    }
  }

  Expression call(const Syntax& syntax) {
    const std::string_view called = syntax.children[0].text;
    const Signature* signature = find_function(called);
    if (called == "comment" || called == "processing-instruction" || called == "id") {
      mistake(syntax, fmt::format("{}() is not supported", called));
    }
    if (signature == nullptr)
      mistake(syntax, fmt::format("there is no function {}(){}", called, advice_for_function(called)));
    const std::size_t given = syntax.children.size() - 1;
    if (signature->operation == Operation::round && given == 2)
      mistake(syntax, "round() takes one argument; for two decimals, write round(x * 100) div 100");
    if (given < signature->least || given > signature->most) {
      mistake(syntax, fmt::format("{}() takes {} {}", called, given < signature->least ? "at least" : "at most",
                                  count_of(given < signature->least ? signature->least : signature->most, "argument")));
    }
    const Operation operation = signature->operation;
    Expression result = make(syntax, operation, signature->type);
    const bool of_nodes = reads_name(operation);
    for (std::size_t i = 1; i <= given; ++i)
      result.arguments.push_back(of_nodes ? nodes(syntax.children[i]) : build(syntax.children[i]));
    if (given == 0 && signature->most == 1) result.arguments.push_back(parse_expression("."));
    if (operation == tokenize || operation == matches || operation == extract) {
      compile_pattern(result, syntax, given == 2 ? literal_argument(result, syntax, 1, "pattern") : "\\s+");
      result.arguments.resize(1);
    }
    if (operation == replace) prepare_replacement(result, syntax);
    if (operation == parse_date) prepare_format(result, syntax);
    if (operation == choose && result.arguments[1].type == result.arguments[2].type &&
        result.arguments[1].type != Type::nodes)
      result.type = result.arguments[1].type;
    return result;
  }

  static std::string literal_argument(const Expression& call, const Syntax& syntax, std::size_t which,
                                      std::string_view role) {
    if (call.arguments[which].operation != text_literal)
      mistake(syntax.children[which + 1], fmt::format("the {} must be a text in quotes", role));
    return call.arguments[which].text;
  }

  static void compile_pattern(Expression& call, const Syntax& syntax, const std::string& pattern) {
    call.text = pattern;
    call.pattern = std::make_shared<const RE2>(pattern, RE2::Quiet);
    if (!call.pattern->ok())
      mistake(syntax.children[2], "not a regular expression: " + printable(call.pattern->error()));
  }

  /// Leaves the subject, and the replacement as RE2 spells it.
  static void prepare_replacement(Expression& call, const Syntax& syntax) {
    const std::string flags = call.arguments.size() > 3 ? literal_argument(call, syntax, 3, "flags") : "";
    if (flags.find_first_not_of("ims") != std::string::npos) mistake(syntax.children[4], "the flags are i, m and s");
    compile_pattern(call, syntax,
                    (flags.empty() ? "" : "(?" + flags + ')') + literal_argument(call, syntax, 1, "pattern"));
    if (RE2::FullMatch("", *call.pattern)) mistake(syntax.children[2], "the pattern must not match the empty text");
    const std::string written = literal_argument(call, syntax, 2, "replacement");
    std::string rewrite;
    for (std::size_t at = 0; at < written.size(); ++at) {
      const char c = written[at];
      if (c != '$' && c != '\\') {
        rewrite += c;
        continue;
      }
      const char next = written[++at];  // past the end, a zero
      if (c == '$' ? !is_digit(next) : next != '$' && next != '\\')
        mistake(syntax.children[3],
                R"(in a replacement, write $1 for a group, \$ for a dollar and \\ for a backslash)");
      if (c == '$' && next - '0' > call.pattern->NumberOfCapturingGroups())
        mistake(syntax.children[3], fmt::format("the pattern has no group {}", next));
      if (next != '$') rewrite += '\\';
      rewrite += next;
    }
    call.arguments.resize(2);
    call.arguments[1].text = rewrite;
  }

  static void prepare_format(Expression& call, const Syntax& syntax) {
    call.text = literal_argument(call, syntax, 1, "format");
    if (call.text.find("%f") != std::string::npos)
      mistake(syntax.children[2], R"(strptime has no %f. Cut the fraction off, as in replace(t, "\.\d+", ""))");
    if (call.text.find("%Z") != std::string::npos)
      mistake(
          syntax.children[2],
          R"(%Z would ignore the zone. Use %z, and put an offset in the name's place, as in concat(substring-before(d, "IST"), "+0530"))");
    call.arguments.resize(1);
  }

  Expression filtered(const Syntax& syntax) {
    if (syntax.children.size() == 1) return build(syntax.children[0]);
    Expression result = make(syntax, filter, Type::nodes);
    result.arguments.push_back(nodes(syntax.children[0]));
    result.steps.emplace_back().axis = Axis::self;
    for (std::size_t i = 1; i < syntax.children.size(); ++i) add_predicate(result.steps[0], syntax.children[i]);
    return result;
  }

  Expression path_of(const Syntax& syntax) {
    const Syntax& first = syntax.children[0];
    if (first.kind == Kind::filter && syntax.children.size() == 1) return build(first);
    Expression result = make(syntax, path, Type::nodes);
    result.absolute = first.kind == Kind::slashes;
    for (const Syntax& part : syntax.children) {
      if (part.kind == Kind::filter) result.arguments.push_back(nodes(part));
      if (part.kind == Kind::slashes && part.text == "//") result.steps.emplace_back().axis = Axis::descendant_or_self;
      if (part.kind == Kind::step) result.steps.push_back(step(part));
    }
    return result;
  }

  PathStep step(const Syntax& syntax) {
    PathStep result;
    result.source = trim(syntax.text);
    for (const Syntax& part : syntax.children) {
      const std::string_view written = part.text;
      if (part.kind == Kind::dots) result.axis = written == ".." ? Axis::parent : Axis::self;
      if (part.kind == Kind::attribute_sign) result.axis = Axis::attribute;
      if (part.kind == Kind::type_test) result.test = written.starts_with("text") ? PathStep::text : PathStep::any_node;
      if (part.kind == Kind::name_test) name_test(result, written);
      if (part.kind == Kind::predicate) add_predicate(result, part);
      if (part.kind == Kind::axis_name) {
        const std::optional<Axis> axis = find_axis(written);
        if (!axis) mistake(part, fmt::format("there is no axis {}::", written));
        result.axis = *axis;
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

  void add_predicate(PathStep& step, const Syntax& syntax) { step.predicates.push_back(build(syntax.children[0])); }

  const Namespaces& namespaces_;
  std::size_t operators_ = 0;
};

template <class Parse>
auto showing_mistakes(std::string_view text, const Parse& parse) {
  if (text.size() > kLongestExpression)
    fail(Fault::usage, "an expression can have at most {} bytes", kLongestExpression);
  try {
    return parse();
  } catch (const GrammarError& error) {
    const std::string indent(display_width(printable({text.data(), error.at})), ' ');
    const std::string habit = advice_for_syntax(text, static_cast<std::size_t>(error.at - text.data()));
    fail(Fault::usage, "{}\n  {}\n  {}^", habit.empty() ? error.what() : habit, printable(text), indent);
  }
}

}  // namespace

Expression parse_expression(std::string_view text, const Namespaces& namespaces) {
  return showing_mistakes(text, [&] { return normalised(Builder(namespaces).build(parse_syntax(text))); });
}

void check_syntax(std::string_view text) {
  showing_mistakes(text, [&] { return parse_syntax(text); });
}

}  // namespace statsreduce
