#include "support/checks.hpp"
#include "xpath/expression.hpp"

namespace statsreduce::test {
namespace {

using Spellings = std::vector<std::pair<std::string, std::string>>;

// That the normal tree means what was written is for the test against libxml2, in query/answer.
TEST(Normalise, GivesTwoSpellingsOneTree) {
  for (const auto& [one, other] : Spellings{{"./a/.", "a"},
                                            {"child::a/attribute::b", "a/@b"},
                                            {"a/parent::node()", "a/.."},
                                            {"a//b", "a/descendant::b"},
                                            {"/descendant-or-self::node()/child::b", "//b"},
                                            {"(a/b)/c", "a/b/c"},
                                            {"((a))[@p]", "a[@p]"},
                                            {"a/self::node()[@p]", "a[@p]"},
                                            {"a[@p and @q]", "a[@p][@q]"},
                                            {"a[true()]", "a"},
                                            {"a[boolean(b)]", "a[b]"},
                                            {"a[position() = 2]", "a[2]"},
                                            {"a[last() = position()]", "a[last()]"},
                                            {"'x' = @a", "@a=\"x\""},
                                            {"5 < @n", "@n > 5.0"},
                                            {"a[count(b) > 0]", "a[b]"},
                                            {"count(a) = 0", "not(a)"},
                                            {"not(not(a))", "boolean(a)"},
                                            {" a [ @k = 'x' ] / b ", "a[@k='x']/b"}})
    EXPECT_TRUE(parse_expression(one) == parse_expression(other)) << one << " and " << other;
}

TEST(Normalise, KeepsApartWhatOnlyLooksAlike) {
  for (const auto& [one, other] : Spellings{{"a//b[1]", "a/descendant::b[1]"},
                                            {"(a/b)[1]", "a/b[1]"},
                                            {"a[@p and position() = 1]", "a[@p][1]"},
                                            {"a[1 and @p]", "a[1][@p]"},
                                            {"a[boolean(2)]", "a[2]"},
                                            {"5 < @n", "@n < 5"},
                                            {"count(a) > 1", "boolean(a)"},
                                            {"/a", "a"},
                                            {"p:a", "q:a"}})
    EXPECT_FALSE(parse_expression(one) == parse_expression(other)) << one << " and " << other;
}

TEST(Normalise, LeavesTheSourceAsItWasWritten) { EXPECT_EQ(parse_expression("./a/.").source, "./a/."); }

TEST(Grammar, MarksThePlaceOfAMistakeAndRefusesEndlessNesting) {
  EXPECT_TRUE(refuses([] { parse_expression("a[@k=]"); }, Fault::usage, "  a[@k=]\n       ^"));
  EXPECT_TRUE(refuses([] { parse_expression(std::string(100000, '(') + 'a'); }, Fault::usage, ""));
}

}  // namespace
}  // namespace statsreduce::test
