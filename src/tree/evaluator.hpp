#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "statsreduce/error.hpp"
#include "tree/tree.hpp"
#include "xpath/expression.hpp"

namespace statsreduce {

/// XPath 1.0 and our additions, on a tree. Results are pushed on stacks, which are kept from node to node, so most
/// evaluations allocate nothing.
class Evaluator {
 public:
  struct Focus {
    NodeId node = 0;
    std::size_t position = 1;
    std::size_t size = 1;
  };

  /// The items from `begin` to the top of a stack, which is cut back when this goes.
  template <class Item>
  class Results {
   public:
    explicit Results(std::vector<Item>& stack) : stack_(stack), begin_(stack.size()), end_(begin_) {}
    Results(Results&& other) noexcept
        : stack_(other.stack_), begin_(other.begin_), end_(other.end_), owns_(std::exchange(other.owns_, false)) {}
    Results(const Results&) = delete;
    Results& operator=(const Results&) = delete;
    ~Results() {
      if (owns_) stack_.resize(begin_);
    }

    Results&& seal() {
      end_ = stack_.size();
      return std::move(*this);
    }
    [[nodiscard]] std::size_t size() const { return end_ - begin_; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// By value: the stack may move while results are in use.
    Item operator[](std::size_t i) const { return stack_[begin_ + i]; }

   private:
    std::vector<Item>& stack_;
    std::size_t begin_, end_;
    bool owns_ = true;
  };

  Evaluator(const Tree& tree, NumberRule rule) : converter(std::move(rule)), tree_(tree) {}

  Converter converter;

  /// With `within`, downward steps keep to that unit's nodes and their ancestors.
  Results<NodeId> nodes(const Expression& expression, Focus focus, const UnitNodes* within = nullptr);
  /// Nodes' values come trimmed, unless they are wanted as written or for their length.
  Results<std::string_view> texts(const Expression& expression, Focus focus, Wanted wanted = Wanted::text);
  Results<Number> numbers(const Expression& expression, Focus focus);
  bool truth(const Expression& expression, Focus focus);

  std::string_view value_of(NodeId node) { return trim(raw_value_of(node)); }

  /// Ends the life of all texts given out so far.
  void forget_texts() { texts_used_ = 0; }

 private:
  // paths.cpp
  bool exists(const Expression& expression, Focus focus);
  void push_nodes(const Expression& expression, Focus focus, const UnitNodes* within);
  void take_step(const PathStep& step, std::size_t from, const UnitNodes* within);
  void push_axis(const PathStep& step, NodeId from, const UnitNodes* within);
  void push_descendants(const PathStep& step, NodeId begin, NodeId end, const UnitNodes* within);
  void apply_predicates(const PathStep& step, std::size_t from, const UnitNodes* within);
  void sort_nodes(std::size_t from);
  [[nodiscard]] bool passes(const PathStep& step, NodeId id) const;
  [[nodiscard]] bool is_visible(NodeId id, const UnitNodes* within) const {
    return within == nullptr || (id < within->end && tree_[id].end > within->begin);
  }

  // evaluator.cpp
  void push_texts(const Expression& expression, Focus focus, Wanted wanted);
  void push_numbers(const Expression& expression, Focus focus);
  Number one_number(const Expression& expression, Focus focus);
  Number arithmetic(const Expression& expression, Focus focus);
  Number rounded(const Expression& call, Focus focus);
  Number sum_of(const Expression& call, Focus focus);
  void push_lengths(const Expression& expression, Focus focus);
  bool in_language(const Expression& expression, Focus focus);
  std::string_view raw_value_of(NodeId node, bool allow_dropped = false);

  // comparisons.cpp
  struct Ordered {
    std::string_view text;
    std::optional<Number> number;
    std::optional<WrittenTime> time;
  };
  bool compare(const Expression& comparison, Focus focus);
  bool compare_texts(const Expression& comparison, Focus focus);
  bool order_values(const Expression& comparison, Focus focus);
  void push_ordered(const Expression& side, Focus focus, Wanted wanted);

  // text_functions.cpp
  void push_text_function(const Expression& call, Focus focus, Wanted wanted);
  std::string_view parsed_date(const Expression& call, std::string_view text);
  void push_result(const Expression& call, std::span<const std::string_view> arguments, Focus focus,
                   std::vector<std::string_view>& results);
  bool test_texts(const Expression& call, Focus focus);
  Results<std::string_view> argument(const Expression& expression, Focus focus, Wanted wanted = Wanted::text);

  std::string& new_text();
  std::string_view keep(std::string text) { return new_text() = std::move(text); }

  const Tree& tree_;
  std::vector<NodeId> nodes_;
  std::vector<std::string_view> texts_;
  std::vector<Number> numbers_;
  std::vector<Ordered> ordered_;
  /// The last result of each step from a large element. Without it, `../title` from each of n rows would cost n².
  struct Remembered {
    std::pair<std::uint64_t, NodeId> version_and_source;
    std::vector<NodeId> nodes;
  };
  std::unordered_map<const PathStep*, Remembered> remembered_;
  std::deque<std::string> storage_;
  std::size_t texts_used_ = 0;
  bool only_existence_ = false;  ///< Names below count as nodes.
};

}  // namespace statsreduce
