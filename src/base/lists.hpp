#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace statsreduce {

/// Some neighbours in an array, from `begin` to before `end`.
struct Slice {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  [[nodiscard]] bool empty() const { return begin == end; }
  bool operator==(const Slice&) const = default;
};

/// A column in which each row has any number of items. Rows may share items, so what n rows have in common is stored,
/// and computed, once:
///
///   items  a b c
///   rows   [0,0) [0,1) [0,2) [0,3)      the siblings before each of four elements
template <class Item>
struct Lists {
  std::vector<Item> items;
  std::vector<Slice> rows;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  std::span<const Item> operator[](std::size_t row) const { return {items.data() + rows[row].begin, rows[row].size()}; }

  /// Where the next item will go.
  [[nodiscard]] std::uint32_t mark() const { return static_cast<std::uint32_t>(items.size()); }
  /// Adds a row of the items since that mark.
  void add_row_since(std::uint32_t begin) { rows.push_back({begin, mark()}); }
  void add_row_of(const Item& item) {
    items.push_back(item);
    add_row_since(mark() - 1);
  }
};

}  // namespace statsreduce
