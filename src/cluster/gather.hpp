#pragma once

#include <vector>

#include "base/wire.hpp"
#include "statsreduce/transport.hpp"

namespace statsreduce {

/// Collective: every rank's value, on every rank.
template <class Value>
std::vector<Value> gather(Transport& transport, Value own) {
  std::vector<Value> values(transport.size());
  if (values.size() == 1) {
    values.front() = std::move(own);
    return values;
  }
  std::vector<std::string> messages = transport.all_gather(to_wire(own));
  for (std::size_t rank = 0; rank < values.size(); ++rank) from_wire(std::move(messages[rank]), values[rank]);
  return values;
}

/// Collective: rank 0's values, on every rank.
template <class... Values>
void broadcast(Transport& transport, Values&... values) {
  if (transport.size() == 1) return;
  std::string message = std::move(transport.all_gather(transport.rank() == 0 ? to_wire(values...) : "").front());
  if (transport.rank() != 0) from_wire(std::move(message), values...);
}

/// Collective: all ranks' items, in the order of the ranks.
template <class Item>
std::vector<Item> gather_items(Transport& transport, std::vector<Item> own) {
  std::vector<Item> items;
  for (std::vector<Item>& some : gather(transport, std::move(own))) std::ranges::move(some, std::back_inserter(items));
  return items;
}

}  // namespace statsreduce
