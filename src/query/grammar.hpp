#pragma once

#include <tao/pegtl.hpp>

// The syntax of XPath 1.0. `Need` marks each place where only one thing can follow, and says what is missing there.

namespace statsreduce::grammar {

using namespace tao::pegtl;

template <class Rule>
struct Need : sor<Rule, raise<Need<Rule>>> {};

struct Blanks : star<one<' ', '\t', '\r', '\n'>> {};
struct NameStart : sor<alpha, one<'_'>, utf8::ranges<0xC0, 0x1FFF, 0x200C, 0x200D, 0x2070, 0xEFFFF>> {};
struct NameRest : sor<NameStart, digit, one<'-', '.'>, utf8::one<0xB7, 0x203F, 0x2040>> {};
struct Name : seq<NameStart, star<NameRest>> {};
template <char... Letters>
struct Word : seq<string<Letters...>, not_at<NameRest>> {};

struct Or;
struct Operand : Need<Or> {};
struct CloseParenthesis : one<')'> {};
struct CloseBracket : one<']'> {};

struct Number : seq<sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>,
                    opt<one<'e', 'E'>, opt<one<'+', '-'>>, plus<digit>>> {};
template <char Quote>
struct CloseQuote : one<Quote> {};
struct Literal : sor<seq<one<'"'>, star<not_one<'"'>>, Need<CloseQuote<'"'>>>,
                     seq<one<'\''>, star<not_one<'\''>>, Need<CloseQuote<'\''>>>> {};
struct Variable : seq<one<'$'>, Need<Name>> {};

struct NodeType : sor<Word<'t', 'e', 'x', 't'>, Word<'n', 'o', 'd', 'e'>> {};
struct FunctionName : seq<Name> {};
struct Call : seq<not_at<NodeType>, FunctionName, Blanks, one<'('>, Blanks, opt<Or, star<one<','>, Blanks, Operand>>,
                  Need<CloseParenthesis>> {};
struct Group : seq<one<'('>, Blanks, Operand, Need<CloseParenthesis>> {};
struct Predicate : seq<one<'['>, Blanks, Operand, Need<CloseBracket>, Blanks> {};

struct AxisName : seq<Name> {};
struct AttributeSign : one<'@'> {};
struct TypeTest : seq<NodeType, Blanks, one<'('>, Blanks, Need<CloseParenthesis>> {};
struct NameTest : sor<one<'*'>, seq<Name, opt<one<':'>, sor<Name, one<'*'>>>>> {};
struct NodeTest : sor<TypeTest, NameTest> {};
struct Dots : sor<two<'.'>, one<'.'>> {};
struct Step : seq<sor<Dots, seq<sor<seq<AxisName, Blanks, two<':'>>, AttributeSign>, Blanks, Need<NodeTest>>, NodeTest>,
                  Blanks, star<Predicate>> {};
struct Slashes : sor<two<'/'>, one<'/'>> {};
struct MoreSteps : star<Slashes, Blanks, Need<Step>> {};

struct Filter : seq<sor<Number, Literal, Variable, Group, Call>, Blanks, star<Predicate>> {};
struct Path : sor<seq<Filter, MoreSteps>, seq<Step, MoreSteps>, seq<at<two<'/'>>, MoreSteps>,
                  seq<Slashes, Blanks, opt<Step, MoreSteps>>> {};

template <class Sign>
struct Operator : Sign {};
template <class Side, class Sign>
struct Chain : seq<Side, star<Operator<Sign>, Blanks, Need<Side>>> {};

struct Union : Chain<Path, one<'|'>> {};
struct Unary;
struct Negation : seq<one<'-'>, Blanks, Need<Unary>> {};
struct Unary : sor<Negation, Union> {};
struct Product : Chain<Unary, sor<one<'*'>, Word<'d', 'i', 'v'>, Word<'m', 'o', 'd'>>> {};
struct Sum : Chain<Product, one<'+', '-'>> {};
struct Ordering : Chain<Sum, seq<one<'<', '>'>, opt<one<'='>>>> {};
struct Equality : Chain<Ordering, seq<opt<one<'!'>>, one<'='>>> {};
struct And : Chain<Equality, Word<'a', 'n', 'd'>> {};
struct Or : Chain<And, Word<'o', 'r'>> {};
struct End : eof {};
struct Whole : seq<Blanks, Operand, Need<End>> {};

template <class Rule>
inline constexpr const char* kNeeded = "expected a path, a number, a text in quotes or a function";
template <>
inline constexpr const char* kNeeded<Need<CloseParenthesis>> = "expected )";
template <>
inline constexpr const char* kNeeded<Need<CloseBracket>> = "expected ]";
template <char Quote>
inline constexpr const char* kNeeded<Need<CloseQuote<Quote>>> = "expected the closing quote";
template <>
inline constexpr const char* kNeeded<Need<Name>> = "expected a name";
template <>
inline constexpr const char* kNeeded<Need<NodeTest>> = "expected a name or *";
template <>
inline constexpr const char* kNeeded<Need<Step>> =
    "expected a name, @name, * or .. after the slash (to divide, write div)";
template <>
inline constexpr const char* kNeeded<Need<End>> = "expected an operator, or the end of the expression";

}  // namespace statsreduce::grammar
