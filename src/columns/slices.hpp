#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/lists.hpp"
#include "base/number.hpp"

// What is done with columns of lists, whatever they hold. Each takes time for the rows and the items, and not for the
// pairs of them.

namespace statsreduce {

using Texts = Lists<std::string_view>;
using Numbers = Lists<Number>;
using Truths = std::vector<std::uint8_t>;
using RowNumbers = std::vector<std::uint32_t>;
/// How often each row counts in the log of conversions. Empty if nothing is logged.
using Weights = std::vector<double>;

/// For each item, the weight of all rows that have it.
Weights weights_of_items(std::span<const Slice> rows, std::size_t items, const Weights& of_rows);

/// Whether each row has an item for which it holds.
Truths any_in_rows(std::span<const Slice> rows, const Truths& of_items);

RowNumbers rows_where(const Truths& truths, bool wanted);

/// Each row has the one item of its own place.
std::vector<Slice> one_each(std::size_t rows);

template <class Item>
Lists<Item> one_for_each(std::vector<Item> items) {
  std::vector<Slice> rows = one_each(items.size());
  return {std::move(items), std::move(rows)};
}

template <class Item>
Lists<Item> same_for_all(const Item& item, std::size_t rows) {
  return {{item}, std::vector<Slice>(rows, {0, 1})};
}

/// Takes out the items for which it does not hold.
template <class Item>
void keep_items(Lists<Item>& lists, const Truths& keep) {
  std::vector<std::uint32_t> kept_before(keep.size() + 1);
  std::uint32_t kept = 0;
  for (std::size_t i = 0; i < keep.size(); ++i) {
    lists.items[kept] = lists.items[i];
    kept += keep[i];
    kept_before[i + 1] = kept;
  }
  lists.items.resize(kept);
  for (Slice& row : lists.rows) row = {kept_before[row.begin], kept_before[row.end]};
}

/// Takes out the items that no row has.
template <class Item>
void drop_unused_items(Lists<Item>& lists) {
  const Weights rows_of_items = weights_of_items(lists.rows, lists.items.size(), Weights(lists.size(), 1));
  Truths is_used(lists.items.size());
  for (std::size_t i = 0; i < rows_of_items.size(); ++i) is_used[i] = rows_of_items[i] > 0;
  keep_items(lists, is_used);
}

/// Gives those `rows` of `into` the rows of `part`.
template <class Item>
void place_rows(Lists<Item>& into, const RowNumbers& rows, const Lists<Item>& part) {
  const std::uint32_t shift = into.mark();
  into.items.insert(into.items.end(), part.items.begin(), part.items.end());
  for (std::size_t i = 0; i < rows.size(); ++i)
    into.rows[rows[i]] = {part.rows[i].begin + shift, part.rows[i].end + shift};
}

/// Gives the rows that have no item the one that `make` returns.
template <class Item, class Make>
void fill_empty_rows(Lists<Item>& lists, const Make& make) {
  const std::uint32_t filler = lists.mark();
  for (Slice& row : lists.rows) {
    if (!row.empty()) continue;
    if (lists.mark() == filler) lists.items.push_back(make());
    row = {filler, filler + 1};
  }
}

/// Adds up each row in a `State`, and gives `result(state)` of each. A row that goes on from the one before it, as all
/// earlier siblings do, costs only its new items.
template <class State, class Item, class Add, class Result>
auto fold_rows(const Lists<Item>& lists, const Add& add, const Result& result) {
  std::vector<decltype(result(State()))> results;
  results.reserve(lists.size());
  State state{};
  Slice done;
  for (const Slice row : lists.rows) {
    if (row == done && !results.empty()) {
      results.push_back(results.back());
      continue;
    }
    if (row.begin != done.begin || row.end < done.end) {
      state = {};
      done = {row.begin, row.begin};
    }
    for (; done.end < row.end; ++done.end) add(state, lists.items[done.end]);
    results.push_back(result(state));
  }
  return results;
}

}  // namespace statsreduce
